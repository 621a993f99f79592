// Users' text as Flink's SQL takes it. Nothing reaches the cluster by another way.
import { backquote } from '../../types/data-type.ts';
import { type LochanError, type Position, unsupported } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { quoteString } from '../../types/scalar-text.ts';

export const flinkName = (parts: readonly string[]): string => parts.map(backquote).join('.');

export const nameList = (names: readonly string[]): string => `(${names.map(backquote).join(', ')})`;

export const optionList = (options: Options): string =>
  `(${Object.entries(options)
    .map(([key, value]) => `${quoteString(key)} = ${quoteString(value)}`)
    .join(', ')})`;

export const withClause = (options: Options): string => `WITH ${optionList(options)}`;

/** With a space before it; empty without options. */
export const optionsHint = (options: Options): string =>
  Object.keys(options).length === 0 ? '' : ` /*+ OPTIONS${optionList(options)} */`;

export function notOnCluster(
  construct: string,
  remedy = 'run it without the cluster',
  position?: Position,
): LochanError {
  return unsupported(`on a cluster, ${construct}`, { position, remedy });
}
