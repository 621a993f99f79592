// The hints about lookup joins. Most only tune Flink's runtime, but a mistake in one is still reported.
import { invalid } from '../../types/errors.ts';
import { option, optionTypes } from '../../types/options.ts';
import { didYouMean } from '../../types/suggest.ts';
import type { FromItem, JoinHint, LookupHint } from './ast.ts';

const { boolean, choice, duration, integer, text } = optionTypes;

const lookupHintOptions = {
  table: option(text, { key: 'table', description: "The table's name or alias." }),
  shuffle: option(boolean, { key: 'shuffle', default: 'false', description: 'Rows probe only their own buckets.' }),
  retryOn: option(choice('lookup_miss'), { key: 'retry-predicate', description: 'When a row is looked up again.' }),
  strategy: option(choice('fixed_delay'), { key: 'retry-strategy', description: 'How attempts are spaced.' }),
  delay: option(duration, { key: 'fixed-delay', description: 'The time between attempts.' }),
  attempts: option(integer(1), { key: 'max-attempts', description: 'The most attempts after the first.' }),
  async: option(boolean, { key: 'async', description: 'Without effect.' }),
  outputMode: option(choice('ordered', 'allow_unordered'), { key: 'output-mode', description: 'Without effect.' }),
  capacity: option(integer(1), { key: 'capacity', description: 'Without effect.' }),
  timeout: option(duration, { key: 'timeout', description: 'Without effect.' }),
};

/** Gives each table the LOOKUP hint that names it. */
export function withJoinHints(from: FromItem | undefined, hints: readonly JoinHint[]): FromItem | undefined {
  if (hints.length === 0) return from;
  const items = itemsOf(from);
  const names = items.flatMap(namesOf);
  const hasLookup = items.some((item) => item.kind === 'table' && item.asOf);
  const byName = new Map<string, LookupHint>();
  for (const hint of hints) {
    const isLookup = hint.name === 'LOOKUP';
    if (!isLookup && !(hasLookup && hint.name.endsWith('SHUFFLE_HASH'))) continue;
    const lookup = isLookup ? checked(hint) : undefined;
    for (const table of isLookup ? [hint.options.table!] : hint.tables) {
      const name = names.includes(table) ? table : table.split('.').at(-1)!;
      if (!names.includes(name))
        throw invalid(
          `the hint ${hint.name} names '${table}', which is not in this FROM clause${didYouMean(name, names)}`,
          { position: hint.at },
        );
      if (lookup && !byName.has(name)) byName.set(name, lookup);
    }
  }
  const hinted = (item: FromItem): FromItem => {
    if (item.kind === 'join') return { ...item, left: hinted(item.left), right: hinted(item.right) };
    const name = namesOf(item).find((candidate) => byName.has(candidate));
    return item.kind === 'table' && name !== undefined ? { ...item, lookupHint: byName.get(name) } : item;
  };
  return from && hinted(from);
}

export function itemsOf(from: FromItem | undefined): FromItem[] {
  if (!from) return [];
  return from.kind === 'join' ? [...itemsOf(from.left), ...itemsOf(from.right)] : [from];
}

/** The alias comes first. */
export function namesOf(item: FromItem): string[] {
  const alias = 'alias' in item && item.alias ? [item.alias.name] : [];
  return item.kind === 'table' ? [...alias, item.name.parts.at(-1)!] : alias;
}

function checked({ options, at }: JoinHint): LookupHint {
  const refuse = (problem: string): Error => invalid(`the hint LOOKUP ${problem}`, { position: at });
  const declared = Object.values(lookupHintOptions);
  const keys = declared.map(({ key }) => key);
  const unknown = Object.keys(options).find((key) => !keys.includes(key));
  if (unknown !== undefined) throw refuse(`has no option '${unknown}'${didYouMean(unknown, keys)}`);
  for (const each of declared) each.read(options);
  const { table, shuffle, retryOn, strategy, delay, attempts } = lookupHintOptions;
  if (!table.isSet(options)) throw refuse("needs the option 'table'");
  const retry = [retryOn, strategy, delay, attempts];
  const given = retry.filter((each) => each.isSet(options)).length;
  if (given > 0 && given < retry.length)
    throw refuse(`needs all of ${retry.map(({ key }) => `'${key}'`).join(', ')} to retry`);
  return {
    shuffle: shuffle.read(options),
    retry: given > 0 ? { attempts: attempts.read(options)!, delayMillis: delay.read(options)! } : undefined,
  };
}
