// A transform in Flink's SQL.
import { METADATA, type Transform } from '../../ingest/transform/transform.ts';
import type { Expression } from '../../sql/parse/ast.ts';
import { childrenOf } from '../../sql/parse/children.ts';
import { isNumeric, isTimestamp } from '../../types/data-type.ts';
import { ExpressionWriter } from '../sql/expressions.ts';
import { notOnCluster } from '../sql/text.ts';

export const partsOf = (expression: Expression): Expression[] => [
  expression,
  ...childrenOf(expression).flatMap(partsOf),
];

/** Lochan reads a constant with a % as SQL's pattern, and Flink CDC reads everything as a regular expression. */
export function likeKind(expression: Expression): 'sql' | 'regex' | undefined {
  if (expression.kind !== 'operator' || expression.name !== 'LIKE' || expression.operands.length > 2) return undefined;
  const pattern = expression.operands[1]!;
  return pattern.kind === 'literal' && String(pattern.value).includes('%') ? 'sql' : 'regex';
}

/** The column that stands for a key of the source's metadata. */
export const metadataColumn = (key: string): string => `${METADATA}${key}`;

export function expressionText(expression: Expression, { cdcDialect }: Transform): string {
  const copy = structuredClone(expression);
  for (const part of partsOf(copy)) {
    if (part.kind === 'name' && part.parts[0] === METADATA)
      Object.assign(part, { parts: [metadataColumn(part.parts[1]!)] });
    if (!cdcDialect) continue;
    if (likeKind(part) === 'regex') Object.assign(part, { kind: 'call', parts: ['REGEXP'] });
    if (part.kind !== 'cast') continue;
    if (isNumeric(part.type)) Object.assign(part, { lenient: true });
    if (isTimestamp(part.type)) throw notOnCluster("Flink CDC's CAST to a timestamp", 'write TO_TIMESTAMP', part.at);
  }
  return new ExpressionWriter().text(copy);
}
