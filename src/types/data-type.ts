import type { VariantPath } from './variant/encoding.ts';
/** The logical types that Flink and Paimon share. */
export type DataType =
  | Each<PlainKind, unknown>
  | Each<'DECIMAL', { precision: number; scale: number }>
  | Each<'CHAR' | 'VARCHAR' | 'BINARY', { length: number }>
  /** With `blob` it is Paimon's BLOB, which a query sees as plain bytes. */
  | Each<'VARBINARY', { length: number; blob?: true }>
  | Each<'TIME' | 'TIMESTAMP' | 'TIMESTAMP_LTZ', { precision: number }>
  /** With a `dimension` it is Paimon's VECTOR, which a query sees as a plain array. */
  | { readonly kind: 'ARRAY'; readonly nullable: boolean; readonly element: DataType; readonly dimension?: number }
  | { readonly kind: 'MULTISET'; readonly nullable: boolean; readonly element: DataType }
  | { readonly kind: 'MAP'; readonly nullable: boolean; readonly key: DataType; readonly value: DataType }
  | { readonly kind: 'ROW'; readonly nullable: boolean; readonly fields: readonly Field[] };

/** One union member per kind, so that a test of `kind` narrows. */
type Each<Kind, Details> = Kind extends string ? Readonly<{ kind: Kind; nullable: boolean } & Details> : never;

type PlainKind =
  | 'BOOLEAN'
  | 'TINYINT'
  | 'SMALLINT'
  | 'INT'
  | 'BIGINT'
  | 'FLOAT'
  | 'DOUBLE'
  | 'DATE'
  | 'VARIANT'
  // These three occur in queries only, never in a table.
  | 'NULL'
  | 'INTERVAL_MONTHS'
  | 'INTERVAL_MILLIS';

export type TypeKind = DataType['kind'];
export type TypeOf<Kind extends TypeKind> = Extract<DataType, { readonly kind: Kind }>;

export interface Field {
  readonly name: string;
  readonly type: DataType;
  /** Paimon's field id, which survives renames. Every field of a stored schema has one, nested fields too. */
  readonly id?: number;
  readonly description?: string;
  readonly defaultValue?: string;
  /** Only in a scan: the field is read out of the VARIANT column that has its id. */
  readonly part?: VariantPart;
}

/**
 * What lies at a path of each variant. As a VARIANT it is that value. As any other type it is the value's cast where a
 * file has a typed column that gives it cheaply, and otherwise NULL.
 */
export interface VariantPart {
  readonly path: VariantPath;
  /** For a VARIANT: it is NULL wherever the part of this type is not. */
  readonly besides?: DataType | undefined;
}

/** The length of STRING and BYTES. */
export const MAX_LENGTH = 2147483647;

const plain = (kind: PlainKind): DataType => ({ kind, nullable: true });

/** Constructors, all of nullable types. */
export const types = {
  null: plain('NULL'),
  boolean: plain('BOOLEAN'),
  tinyint: plain('TINYINT'),
  smallint: plain('SMALLINT'),
  int: plain('INT'),
  bigint: plain('BIGINT'),
  float: plain('FLOAT'),
  double: plain('DOUBLE'),
  date: plain('DATE'),
  variant: plain('VARIANT'),
  intervalMonths: plain('INTERVAL_MONTHS'),
  intervalMillis: plain('INTERVAL_MILLIS'),
  string: { kind: 'VARCHAR', length: MAX_LENGTH, nullable: true } as DataType,
  bytes: { kind: 'VARBINARY', length: MAX_LENGTH, nullable: true } as DataType,
  blob: { kind: 'VARBINARY', length: MAX_LENGTH, blob: true, nullable: true } as DataType,
  decimal: (precision: number, scale: number): DataType => ({ kind: 'DECIMAL', precision, scale, nullable: true }),
  char: (length: number): DataType => ({ kind: 'CHAR', length, nullable: true }),
  varchar: (length: number): DataType => ({ kind: 'VARCHAR', length, nullable: true }),
  binary: (length: number): DataType => ({ kind: 'BINARY', length, nullable: true }),
  varbinary: (length: number): DataType => ({ kind: 'VARBINARY', length, nullable: true }),
  time: (precision: number): DataType => ({ kind: 'TIME', precision, nullable: true }),
  timestamp: (precision: number): DataType => ({ kind: 'TIMESTAMP', precision, nullable: true }),
  timestampLtz: (precision: number): DataType => ({ kind: 'TIMESTAMP_LTZ', precision, nullable: true }),
  array: (element: DataType): DataType => ({ kind: 'ARRAY', element, nullable: true }),
  vector: (element: DataType, dimension: number): DataType => ({ kind: 'ARRAY', element, dimension, nullable: true }),
  multiset: (element: DataType): DataType => ({ kind: 'MULTISET', element, nullable: true }),
  map: (key: DataType, value: DataType): DataType => ({ kind: 'MAP', key, value, nullable: true }),
  row: (fields: readonly Field[]): DataType => ({ kind: 'ROW', fields, nullable: true }),
} as const;

export function withNullable(type: DataType, nullable: boolean): DataType {
  return type.nullable === nullable ? type : { ...type, nullable };
}

function family<const Kind extends TypeKind>(...kinds: Kind[]): (type: DataType) => type is TypeOf<Kind> {
  const members = new Set<TypeKind>(kinds);
  return (type): type is TypeOf<Kind> => members.has(type.kind);
}

export const isInteger = family('TINYINT', 'SMALLINT', 'INT', 'BIGINT');
export const isFloating = family('FLOAT', 'DOUBLE');
export const isNumeric = family('TINYINT', 'SMALLINT', 'INT', 'BIGINT', 'FLOAT', 'DOUBLE', 'DECIMAL');
export const isText = family('CHAR', 'VARCHAR');
export const isBinary = family('BINARY', 'VARBINARY');
export const isTimestamp = family('TIMESTAMP', 'TIMESTAMP_LTZ');
export const isTimePoint = (type: DataType): boolean =>
  isTimestamp(type) || type.kind === 'DATE' || type.kind === 'TIME';
export const isInterval = family('INTERVAL_MONTHS', 'INTERVAL_MILLIS');
export const isVariant = family('VARIANT');
export const isNested = family('ARRAY', 'MULTISET', 'MAP', 'ROW');

export const isBlob = (type: DataType): boolean => type.kind === 'VARBINARY' && type.blob === true;

/** How many elements each value has, if the type is a VECTOR. */
export function dimensionOf(type: DataType): number | undefined {
  return type.kind === 'ARRAY' ? type.dimension : undefined;
}

/** The key and value types of a MAP, or of a MULTISET, which maps each element to its count. */
export function entryTypes(type: TypeOf<'MAP' | 'MULTISET'>): [key: DataType, value: DataType] {
  return type.kind === 'MAP' ? [type.key, type.value] : [type.element, types.int];
}

/** The types directly within a nested type. */
export function childTypes(type: DataType): DataType[] {
  if (type.kind === 'ROW') return type.fields.map((field) => field.type);
  if (type.kind === 'MAP' || type.kind === 'MULTISET') return entryTypes(type);
  return type.kind === 'ARRAY' ? [type.element] : [];
}

/** The type as Flink prints it, such as ``ARRAY<ROW<`id` INT NOT NULL>>``. */
export function typeName(type: DataType): string {
  return bareTypeName(type) + (type.nullable ? '' : ' NOT NULL');
}

/** The type's name without its own NOT NULL. */
export function bareTypeName(type: DataType): string {
  switch (type.kind) {
    case 'DECIMAL':
      return `DECIMAL(${type.precision}, ${type.scale})`;
    case 'VARCHAR':
      return type.length === MAX_LENGTH ? 'STRING' : `VARCHAR(${type.length})`;
    case 'VARBINARY':
      if (type.blob) return 'BLOB';
      return type.length === MAX_LENGTH ? 'BYTES' : `VARBINARY(${type.length})`;
    case 'CHAR':
    case 'BINARY':
      return `${type.kind}(${type.length})`;
    case 'TIME':
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ':
      return `${type.kind}(${type.precision})`;
    case 'INTERVAL_MONTHS':
      return 'INTERVAL MONTH';
    case 'INTERVAL_MILLIS':
      return 'INTERVAL SECOND(3)';
    case 'ARRAY':
    case 'MULTISET':
      if (dimensionOf(type)) return `VECTOR<${typeName(type.element)}, ${dimensionOf(type)}>`;
      return `${type.kind}<${typeName(type.element)}>`;
    case 'MAP':
      return `MAP<${typeName(type.key)}, ${typeName(type.value)}>`;
    case 'ROW':
      return `ROW<${type.fields.map((field) => `${backquote(field.name)} ${typeName(field.type)}`).join(', ')}>`;
    default:
      return type.kind;
  }
}

/** A name as Flink SQL quotes it. */
export function backquote(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}
