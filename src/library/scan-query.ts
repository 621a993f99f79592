import type { WorkOptions } from '../engine/engine-work.ts';
import type { Run } from '../session/run.ts';
import { type FullName, pathOf } from '../session/session.ts';
import { type Compiled, compileQuery } from '../sql/compile.ts';
import type { Constant, Query } from '../sql/parse/ast.ts';
import { parseExpression } from '../sql/parse/parse.ts';
import { startOptions } from '../table/history/start-options.ts';
import { positionOf } from '../table/schema/edit-columns.ts';
import type { Table } from '../table/table.ts';
import { backquote, isNested } from '../types/data-type.ts';
import { invalid, messageOf } from '../types/errors.ts';
import type { Options } from '../types/options.ts';
import { datumConverter } from '../types/values.ts';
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
}

export function scanQuery<T>(run: Run, name: FullName, table: Table, options: ScanOptions<T>): Promise<Compiled> {
  const { where = 'TRUE', columns = table.fields.map((field) => field.name) } = options;
  if (columns.length === 0) throw invalid('columns must name at least one column');
  const [text, parameters] =
    typeof where === 'string' ? [where, constantsOf(options.parameters ?? [])] : equalities(table, where);
  const at = { line: 1, column: 1 };
  const query: Query = {
    kind: 'select',
    at,
    distinct: false,
    items: columns.map((column) => ({ expression: { kind: 'name', at, parts: [String(column)] }, alias: undefined })),
    from: {
      kind: 'table',
      at,
      name: { at, parts: pathOf(name) },
      options: travelOptions(options.at),
      asOf: undefined,
      alias: undefined,
    },
    where: parseExpression(text, { parameters }),
    groupBy: undefined,
    having: undefined,
    windows: [],
  };
  return compileQuery(run.work, query, run);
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

function travelOptions(at: ScanOptions<unknown>['at']): Options {
  if (at === undefined) return {};
  if (at instanceof Date) return { [startOptions.timestampMillis.key]: String(at.getTime()) };
  return { [(typeof at === 'string' ? startOptions.tagName : startOptions.snapshotId).key]: String(at) };
}
