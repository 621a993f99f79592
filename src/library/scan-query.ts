import type { WorkOptions } from '../engine/work.ts';
import type { Run } from '../session/run.ts';
import type { FullName } from '../session/session.ts';
import { selectFrom, tableNamed } from '../session/simple-query.ts';
import { type Compiled, compileQuery } from '../sql/compile.ts';
import type { Constant, Expression } from '../sql/parse/ast.ts';
import { parseExpression } from '../sql/parse/parse.ts';
import { blobOptions } from '../table/blob/options.ts';
import { startOptions } from '../table/history/start-options.ts';
import { positionOf } from '../table/schema/edit-columns.ts';
import type { Table } from '../table/table.ts';
import { backquote, isNested } from '../types/data-type.ts';
import { invalid, messageOf } from '../types/errors.ts';
import { datumConverter } from '../types/given-values.ts';
import type { Options } from '../types/options.ts';
import { constantsOf } from './parameters.ts';

export interface ScanOptions<T, Column extends keyof T = keyof T> extends WorkOptions {
  /** A SQL condition, or the value that each of some columns must have. An array allows any of its values. */
  readonly where?: string | { readonly [Name in keyof T]?: T[Name] | null | readonly T[Name][] } | undefined;
  /** The values of the `?` in `where`. */
  readonly parameters?: readonly unknown[] | undefined;
  /** By default, all the stored columns. */
  readonly columns?: readonly Column[] | undefined;
  /** Reads the past: a snapshot's id, a tag's name or a time. */
  readonly at?: number | bigint | string | Date | undefined;
  /** Gives the descriptor of each blob in place of its bytes, for `readBlob`. */
  readonly descriptors?: boolean | undefined;
}

export const columnsOf = <T>(table: Table, { columns }: ScanOptions<T>): string[] =>
  columns?.map(String) ?? table.fields.map((field) => field.name);

export function scanQuery<T>(run: Run, name: FullName, table: Table, options: ScanOptions<T>): Promise<Compiled> {
  const columns = columnsOf(table, options);
  if (columns.length === 0) throw invalid('columns must name at least one column');
  const from = tableNamed(name, hintsOf(options));
  return compileQuery(run.work, selectFrom(from, columns, conditionOf(table, options)), run);
}

export function conditionOf<T>(
  table: Table,
  { where, parameters: given = [] }: ScanOptions<T>,
): Expression | undefined {
  if (where === undefined && given.length === 0) return undefined;
  const [text, parameters] =
    typeof where === 'object' ? equalities(table, where) : [where ?? 'TRUE', constantsOf(given)];
  return parseExpression(text, { parameters });
}

function equalities(table: Table, where: object): [text: string, parameters: Constant[]] {
  const parameters: Constant[] = [];
  const conditions = Object.entries(where).map(([name, given]) => {
    const { type } = table.fields[positionOf(table.fields, name)]!;
    if (given === undefined || isNested(type)) {
      throw invalid(
        `where: '${name}' ${given === undefined ? 'is undefined; pass null' : 'is nested; write the condition as SQL'}`,
      );
    }
    const values: unknown[] = Array.isArray(given) ? given : [given];
    const present = values.filter((value) => value !== null);
    const toDatum = datumConverter(type);
    try {
      for (const value of present) parameters.push({ type, value: toDatum(value) });
    } catch (cause) {
      throw invalid(`where: '${name}': ${messageOf(cause)}`, { cause });
    }
    const choices = [
      ...(present.length > 0 ? [`${backquote(name)} IN (${present.map(() => '?').join(', ')})`] : []),
      ...(present.length < values.length ? [`${backquote(name)} IS NULL`] : []),
    ];
    return `(${choices.join(' OR ') || 'FALSE'})`;
  });
  return [conditions.join(' AND ') || 'TRUE', parameters];
}

export function hintsOf({ at, descriptors }: Pick<ScanOptions<unknown>, 'at' | 'descriptors'>): Options {
  return {
    ...travelOptions(at),
    ...(descriptors !== undefined && { [blobOptions.asDescriptor.key]: `${descriptors}` }),
  };
}

function travelOptions(at: ScanOptions<unknown>['at']): Options {
  if (at === undefined) return {};
  if (at instanceof Date) return { [startOptions.timestampMillis.key]: String(at.getTime()) };
  return { [(typeof at === 'string' ? startOptions.tagName : startOptions.snapshotId).key]: String(at) };
}
