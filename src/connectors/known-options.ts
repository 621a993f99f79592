import { invalid } from '../types/errors.ts';
import { type OptionGroup, type Options, option, optionTypes, withoutOptions } from '../types/options.ts';
import { didYouMean } from '../types/suggest.ts';
import type { ConnectorTable } from './connector.ts';

/** Options that only tune Flink's runtime. */
export function withoutEffect(...keys: string[]): OptionGroup {
  const description = 'Accepted, and without effect.';
  return Object.fromEntries(keys.map((key) => [key, option(optionTypes.text, { key, description })]));
}

/** Refuses an option that no group declares, or whose value is malformed. A placeholder stands for each of `subjects`. */
export function checkOptions(
  table: ConnectorTable,
  groups: readonly OptionGroup[],
  subjects: readonly string[] = [],
): void {
  checkOptionsOf(`table ${table.name}`, withoutOptions(table.options, ['connector']), groups, subjects);
}

/** `owner` names what has the options. */
export function checkOptionsOf(
  owner: string,
  options: Options,
  groups: readonly OptionGroup[],
  subjects: readonly string[] = [],
): void {
  const known = new Set<string>();
  for (const declared of groups.flatMap((group) => Object.values(group))) {
    for (const subject of declared.key.includes('<') ? subjects : ['']) {
      for (const key of [declared.key, ...(declared.aliases ?? [])]) known.add(key.replace(/<\w+>/, () => subject));
      declared.read(options, subject);
    }
  }
  const unknown = Object.keys(options).find((key) => !known.has(key));
  if (unknown === undefined) return;
  const remedy = didYouMean(unknown, known) || `; it takes ${[...known].sort().join(', ')}`;
  throw invalid(`${owner} has the unknown option '${unknown}'${remedy}`);
}
