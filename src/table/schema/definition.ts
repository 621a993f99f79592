// A table as CREATE TABLE describes it, and how a Paimon schema stores that.
import type { TableSchema } from '../../format/schema.ts';
import { type Field, withNullable } from '../../types/data-type.ts';
import { corrupt } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';

export interface PhysicalColumn extends Field {
  readonly kind: 'physical';
}

/** Its expression and its type are Flink SQL text, which is how they are stored. */
interface DerivedColumn {
  readonly name: string;
  readonly description?: string;
  readonly typeText: string;
}

export interface ComputedColumn extends DerivedColumn {
  readonly kind: 'computed';
  readonly expression: string;
}

export interface MetadataColumn extends DerivedColumn {
  readonly kind: 'metadata';
  readonly key: string;
  readonly virtual: boolean;
}

export type Column = PhysicalColumn | ComputedColumn | MetadataColumn;

export interface WatermarkDefinition {
  readonly column: string;
  readonly expression: string;
  readonly typeText: string;
}

export interface TableDefinition {
  readonly columns: readonly Column[];
  readonly primaryKey: readonly string[];
  /** Paimon does not store it. */
  readonly constraintName?: string | undefined;
  readonly partitionKeys: readonly string[];
  readonly watermark?: WatermarkDefinition | undefined;
  readonly comment?: string | undefined;
  readonly options: Options;
}

const FLINK_KEY = /^schema\.(\d+|watermark\.\d+|primary-key)\./;
const WATERMARK = 'schema.watermark.0';

/** Spreading and then adding a member is five times as slow, which shows with thousands of columns. */
export const physical = (field: Field): PhysicalColumn => Object.assign({}, field, { kind: 'physical' as const });

export function physicalFields(definition: Pick<TableDefinition, 'columns'>): Field[] {
  return definition.columns.flatMap((column) => {
    if (column.kind !== 'physical') return [];
    const { kind: _, ...field } = column;
    return field;
  });
}

export function withKeyRequired(columns: readonly Column[], primaryKey: readonly string[]): Column[] {
  return columns.map((column) =>
    column.kind === 'physical' && primaryKey.includes(column.name)
      ? { ...column, type: withNullable(column.type, false) }
      : column,
  );
}

export function isFlinkColumnOption(key: string): boolean {
  return FLINK_KEY.test(key);
}

export function definitionOf(schema: Omit<TableSchema, 'id' | 'highestFieldId' | 'timeMillis'>): TableDefinition {
  const { options } = schema;
  const columns: Column[] = schema.fields.map(physical);
  // Old versions of Flink listed the physical columns in the options too.
  const positions = Object.keys(options)
    .flatMap((key) => /^schema\.(\d+)\.name$/.exec(key)?.[1] ?? [])
    .filter((position) => !schema.fields.some((field) => field.name === options[`schema.${position}.name`]))
    .map(Number)
    .sort((left, right) => left - right);
  for (const position of positions) columns.splice(position, 0, storedColumn(options, `schema.${position}`));
  const [column, expression] = [options[`${WATERMARK}.rowtime`], options[`${WATERMARK}.strategy.expr`]];
  const typeText = options[`${WATERMARK}.strategy.data-type`] ?? '';
  return {
    columns,
    primaryKey: schema.primaryKeys,
    partitionKeys: schema.partitionKeys,
    watermark: column === undefined || expression === undefined ? undefined : { column, expression, typeText },
    comment: schema.comment || undefined,
    options: Object.fromEntries(Object.entries(options).filter(([key]) => !isFlinkColumnOption(key))),
  };
}

function storedColumn(options: Options, prefix: string): Column {
  const [name = '', typeText = '', description, expression, key, virtual] = [
    'name',
    'data-type',
    'comment',
    'expr',
    'metadata',
    'virtual',
  ].map((property) => options[`${prefix}.${property}`]);
  const shared = { name, typeText, ...(description !== undefined && { description }) };
  if (expression !== undefined) return { ...shared, kind: 'computed', expression };
  if (key !== undefined) return { ...shared, kind: 'metadata', key, virtual: virtual === 'true' };
  throw corrupt(`the options name the column '${name}' in '${prefix}.name', but have no '${prefix}.expr' for it`);
}

/** The definition's options, and those in which Flink keeps what Paimon's schema has no place for. */
export function storedOptions(definition: TableDefinition): Options {
  const options = { ...definition.options };
  definition.columns.forEach((column, position) => {
    if (column.kind === 'physical') return;
    const properties = {
      name: column.name,
      'data-type': column.typeText,
      ...(column.kind === 'computed' ? { expr: column.expression } : { metadata: column.key }),
      ...(column.kind === 'metadata' && { virtual: String(column.virtual) }),
      ...(column.description !== undefined && { comment: column.description }),
    };
    for (const [property, value] of Object.entries(properties)) options[`schema.${position}.${property}`] = value;
  });
  if (definition.watermark) {
    options[`${WATERMARK}.rowtime`] = definition.watermark.column;
    options[`${WATERMARK}.strategy.expr`] = definition.watermark.expression;
    options[`${WATERMARK}.strategy.data-type`] = definition.watermark.typeText;
  }
  return options;
}
