import { invalid } from '../types/errors.ts';
import { type Option, option, optionTypes } from '../types/options.ts';
import { didYouMean } from '../types/suggest.ts';
import type { ConnectorTable } from './connector.ts';

export type OptionGroup = Readonly<Record<string, Option<unknown>>>;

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
  const known = new Set(['connector']);
  for (const declared of groups.flatMap((group) => Object.values(group))) {
    for (const subject of declared.key.includes('<') ? subjects : ['']) {
      known.add(declared.key.replace(/<\w+>/, () => subject));
      declared.read(table.options, subject);
    }
  }
  const unknown = Object.keys(table.options).find((key) => !known.has(key));
  if (unknown === undefined) return;
  const remedy = didYouMean(unknown, known) || `; it takes ${[...known].sort().join(', ')}`;
  throw invalid(`table ${table.name} has the unknown option '${unknown}'${remedy}`);
}
