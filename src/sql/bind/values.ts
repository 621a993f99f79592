import { invalid } from '../../types/errors.ts';
import type { Expression } from '../parse/ast.ts';
import { enforce, limits } from '../parse/limits.ts';
import type { Binder, BoundQuery } from './binder.ts';
import { bindExpression } from './expression.ts';
import { requireCommonType } from './query.ts';
import { EMPTY_SCOPE, type Scope } from './scope.ts';

export function bindValues(
  rows: readonly (readonly Expression[])[],
  binder: Binder,
  outer: Scope | undefined,
): BoundQuery {
  const site = { binder, scope: { ...EMPTY_SCOPE, outer }, clause: 'VALUES' };
  const width = rows[0]!.length;
  enforce(limits.columns, width);
  const bound = rows.map((row) => {
    if (row.length === width) return row.map((cell) => bindExpression(cell, site));
    throw invalid(`this row has ${row.length} values, but the first row has ${width}`, { position: row[0]!.at });
  });
  const columns = rows[0]!.map((_, i) =>
    binder.column(
      `EXPR$${i}`,
      requireCommonType(
        bound.map((row) => row[i]!.type),
        `column ${i + 1} of VALUES`,
      ),
    ),
  );
  const fitted = bound.map((row) => row.map((cell, i) => binder.cast(cell, columns[i]!.type)));
  return { plan: { kind: 'values', columns, rows: fitted }, columns };
}
