// Finds what an option's name means, and checks names and values.
import { distance } from 'fastest-levenshtein';
import { INDEX_KINDS } from '../../format/vector-index/kinds.ts';
import { invalid } from '../../types/errors.ts';
import { type Option, type Options, option, optionTypes } from '../../types/options.ts';
import { nearestName } from '../../types/suggest.ts';
import { acceptedOptions } from './accepted.ts';
import { declaredOptions } from './declared.ts';
import { unsupportedOptions } from './support.ts';

export interface KnownOption {
  readonly option: Option<unknown>;
  /** What stands in the placeholder of the option's key. */
  readonly subject?: string;
}

interface Index {
  readonly exact: ReadonlyMap<string, Option<unknown>>;
  readonly patterns: readonly { before: string; after: string; option: Option<unknown> }[];
}

let built: Index | undefined;

function index(): Index {
  if (built) return built;
  const options = [
    ...declaredOptions.flatMap(([, group]) => Object.values(group)),
    ...unsupportedOptions.flatMap(({ keys, feature, off }) =>
      keys.map((key) => {
        const isSwitch = keys.length === 1 && off?.[0] === 'false';
        return option<unknown>(isSwitch ? optionTypes.boolean : optionTypes.text, { key, description: feature });
      }),
    ),
    ...acceptedOptions.flatMap((group) =>
      group.options.map(([key, type]) => option(type, { key, description: group.reason })),
    ),
  ];
  const named = options.flatMap((option) =>
    [option.key, ...(option.aliases ?? [])].map((name) => ({ parts: name.split(/<\w+>/), option })),
  );
  built = {
    exact: new Map(named.flatMap(({ parts, option }) => (parts.length === 1 ? [[parts[0]!, option] as const] : []))),
    patterns: named.flatMap(({ parts: [before = '', after], option }) =>
      after === undefined ? [] : { before, after, option },
    ),
  };
  return built;
}

export function findOption(key: string): KnownOption | undefined {
  const { exact, patterns } = index();
  const option = exact.get(key);
  if (option) return { option };
  for (const { before, after, option } of patterns) {
    if (!key.startsWith(before) || !key.endsWith(after)) continue;
    const subject = key.slice(before.length, key.length - after.length);
    if (before ? subject !== '' : namesIndex(subject)) return { option, subject };
  }
  return undefined;
}

/** A placeholder that starts a key stands for a type of vector index or for one column, and never for any text. */
const namesIndex = (subject: string): boolean => INDEX_KINDS.has(subject) || subject.startsWith('fields.');

/** Refuses a malformed value, and a name that is nearly an option's. Other unknown names are the user's own. */
export function checkOptions(options: Options): void {
  for (const [key, value] of Object.entries(options)) {
    const known = findOption(key);
    known?.option.read({ [key]: value }, known.subject);
    const meant = known ? undefined : misspeltName(key, candidatesFor(key));
    if (meant !== undefined) throw invalid(`unknown option '${key}'; did you mean '${meant}'?`);
  }
}

/** Java does not trim every list of columns, so they are stored without spaces around their commas. */
export function tidyLists(options: Options): Options {
  const tidy = (list: string): string => optionTypes.names.parse(list).join(',');
  return Object.fromEntries(
    Object.entries(options).map(([key, value]) => {
      const { option, subject } = findOption(key) ?? {};
      if (option?.type !== optionTypes.names) return [key, value];
      return [subject ? key.replace(subject, () => tidy(subject)) : key, tidy(value)];
    }),
  );
}

function candidatesFor(key: string): string[] {
  const { exact, patterns } = index();
  const subject = key.slice(key.indexOf('.') + 1, key.lastIndexOf('.'));
  const spelt = patterns.flatMap(({ before, after }) => {
    if (!before) return Array.from(INDEX_KINDS.keys(), (type) => type + after);
    return after ? before + subject + after : [];
  });
  return [...exact.keys(), ...spelt];
}

/** Short words lie close together, and 'ticket' is no misspelling of 'bucket', so they must be closer still. */
export function misspeltName(key: string, candidates: readonly string[]): string | undefined {
  const letters = (name: string): string[] => name.toLowerCase().match(/[a-z\d]/g) ?? [];
  const repunctuated = candidates.find((name) => letters(name).join('') === letters(key).join(''));
  const nearest = repunctuated ?? nearestName(key, candidates);
  if (nearest === undefined || repunctuated !== undefined || key.length > 8) return nearest;
  const shuffled = letters(nearest).sort().join('') === letters(key).sort().join('');
  return shuffled || distance(key.toLowerCase(), nearest) <= 1 ? nearest : undefined;
}
