// From the columns that a statement declares to those of a table's definition.

import { castDatum } from '../expr/cast-datum.ts';
import { storedDefault, takesDefault } from '../expr/default-value.ts';
import { evaluateConstants, typeExpression } from '../sql/compile.ts';
import type { ColumnDefinition, Expression, StoredExpression, Watermark } from '../sql/parse/ast.ts';
import { Lexer } from '../sql/parse/lexer.ts';
import { parseExpression, parseType } from '../sql/parse/parse.ts';
import {
  type Column,
  type TableDefinition,
  type WatermarkDefinition,
  withKeyRequired,
} from '../table/schema/definition.ts';
import { positionOf } from '../table/schema/edit-columns.ts';
import { withVectorByComment } from '../table/schema/vectors.ts';
import {
  backquote,
  type DataType,
  type Field,
  isTimestamp,
  typeName,
  types,
  withNullable,
} from '../types/data-type.ts';
import { invalid, LochanError, type Position } from '../types/errors.ts';
import type { Run } from './run.ts';

/** `completeDefinition` gives a computed column its type. */
export async function columnOf(run: Run, column: ColumnDefinition): Promise<Column> {
  const shared = { name: column.name, ...(column.comment !== undefined && { description: column.comment }) };
  switch (column.kind) {
    case 'computed':
      return { ...shared, kind: 'computed', expression: quoteNames(column.text), typeText: '' };
    case 'metadata':
      return {
        ...shared,
        kind: 'metadata',
        key: column.key ?? column.name,
        virtual: column.virtual,
        typeText: storedTypeName(column.type),
      };
    case 'physical': {
      const defaultValue = column.defaultValue && (await declaredDefault(run, column.defaultValue, column.type));
      return {
        ...withVectorByComment({ ...shared, type: withRowsLoosened(column.type) }),
        kind: 'physical',
        ...(defaultValue !== undefined && { defaultValue }),
      };
    }
  }
}

/** In Flink the fields of a nullable ROW are nullable, whatever they declare. */
function withRowsLoosened(type: DataType): DataType {
  if (type.kind === 'ROW') {
    const loosen = (field: Field): DataType =>
      withRowsLoosened(withNullable(field.type, type.nullable || field.type.nullable));
    return { ...type, fields: type.fields.map((field) => ({ ...field, type: loosen(field) })) };
  }
  if (type.kind === 'MAP') return { ...type, key: withRowsLoosened(type.key), value: withRowsLoosened(type.value) };
  return 'element' in type ? { ...type, element: withRowsLoosened(type.element) } : type;
}

export function watermarkOf({ column, text }: Watermark): WatermarkDefinition {
  return { column: column.name, expression: quoteNames(text), typeText: '' };
}

/** Checks what the columns, keys and watermark say of each other, and derives the types that follow from it. */
export async function completeDefinition(run: Run, definition: TableDefinition): Promise<TableDefinition> {
  const { primaryKey, partitionKeys } = definition;
  definition.columns.forEach(({ name }, i, all) => {
    if (positionOf(all, name) < i) throw invalid(`the column '${name}' appears twice`);
  });
  for (const name of [...primaryKey, ...partitionKeys]) {
    const { kind } = definition.columns[positionOf(definition.columns, name)]!;
    if (kind !== 'physical') throw invalid(`the ${kind} column '${name}' cannot be part of a key`);
  }
  const keyed = withKeyRequired(definition.columns, primaryKey);
  const fields = await fieldsOf(run, keyed);
  const columns = keyed.map((column, i) =>
    column.kind === 'computed' ? { ...column, typeText: storedTypeName(fields[i]!.type) } : column,
  );
  return {
    ...definition,
    columns,
    watermark: definition.watermark && (await checkedWatermark(run, definition.watermark, fields)),
  };
}

/** Every column with its type. */
export async function fieldsOf(run: Run, columns: readonly Column[]): Promise<Field[]> {
  const given = columns.map((column) =>
    column.kind === 'computed'
      ? undefined
      : column.kind === 'physical'
        ? column
        : { name: column.name, type: parseType(column.typeText) },
  );
  const inputs = given.filter((field) => field !== undefined);
  return Promise.all(
    columns.map(async (column, i) =>
      column.kind === 'computed'
        ? {
            name: column.name,
            type: await storedExpressionType(run, column.expression, inputs, `computed column '${column.name}'`),
          }
        : given[i]!,
    ),
  );
}

async function checkedWatermark(
  run: Run,
  watermark: WatermarkDefinition,
  fields: readonly Field[],
): Promise<WatermarkDefinition> {
  const column = fields.find(({ name }) => name === watermark.column);
  if (!column) throw invalid(`the watermark is for '${watermark.column}', which would be no column`);
  const type = await storedExpressionType(run, watermark.expression, fields, 'watermark');
  for (const time of [column.type, type]) {
    if (isTimestamp(time) && time.precision <= 3) continue;
    throw invalid(
      `a watermark needs a TIMESTAMP or TIMESTAMP_LTZ with a precision of at most 3, not ${typeName(time)}`,
    );
  }
  return { ...watermark, typeText: storedTypeName(type) };
}

async function storedExpressionType(
  run: Run,
  text: string,
  fields: readonly Field[],
  owner: string,
): Promise<DataType> {
  try {
    return await typeExpression(run.work, parseExpression(text), fields, run);
  } catch (cause) {
    // Its position would be one within the stored text.
    throw cause instanceof LochanError
      ? new LochanError(cause.kind, `${owner} AS ${text}: ${cause.message}`, { cause })
      : cause;
  }
}

/** Paimon stores a default as text, which it casts on each write. */
async function declaredDefault(
  run: Run,
  { expression }: StoredExpression,
  type: DataType,
): Promise<string | undefined> {
  if (!isWrittenOut(expression) || !takesDefault(type)) {
    throw invalid('a DEFAULT must be a literal, and its column of a type that is not nested', {
      position: expression.at,
    });
  }
  const [constant] = await evaluateConstants(
    run.work,
    [{ kind: 'cast', at: expression.at, operand: expression, type, lenient: false }],
    run,
  );
  const text = castDatum(constant!.value, type, types.string, run) as string | null;
  return text === null ? undefined : storedDefault(text);
}

function isWrittenOut(expression: Expression): boolean {
  if (expression.kind === 'operator') return expression.name === '-' && expression.operands.every(isWrittenOut);
  return expression.kind === 'cast' ? isWrittenOut(expression.operand) : expression.kind === 'literal';
}

/** The type in the form that Flink stores, and that SHOW CREATE prints. */
export function storedTypeName(type: DataType): string {
  const longForms: Record<string, string> = { STRING: 'VARCHAR(2147483647)', BYTES: 'VARBINARY(2147483647)' };
  return typeName(type).replace(/`[^`]*`|STRING|BYTES|TIMESTAMP_LTZ(\(\d\))/g, (word, precision) =>
    precision ? `TIMESTAMP${precision} WITH LOCAL TIME ZONE` : (longForms[word] ?? word),
  );
}

/** Backquotes the columns in an expression, as Flink stores it: it reserves more words than Lochan does. */
function quoteNames(text: string): string {
  const starts = new Set(namePositions(parseExpression(text)).map(({ line, column }) => `${line}:${column}`));
  const lexer = new Lexer(text);
  let [quoted, copied, previous, inName] = ['', 0, '', false];
  for (let token = lexer.next(); token.kind !== 'end'; previous = token.key, token = lexer.next()) {
    inName = starts.has(`${token.line}:${token.column}`) || (inName && (token.key === '.' || previous === '.'));
    if (!inName || token.kind !== 'word') continue;
    quoted += text.slice(copied, token.start) + backquote(token.text);
    copied = token.end;
  }
  return quoted + text.slice(copied);
}

function namePositions(node: unknown): Position[] {
  if (typeof node !== 'object' || node === null) return [];
  const expression = node as Expression;
  if (expression.kind === 'literal') return [];
  return expression.kind === 'name' ? [expression.at] : Object.values(node).flatMap(namePositions);
}
