// A Parquet file's own schema, as a tree and as Lochan's types.
import { type DataType, type Field, types } from '../../types/data-type.ts';
import { corrupt } from '../../types/errors.ts';
import { Converted, Physical, Repetition, type SchemaElement } from './metadata.ts';

export interface SchemaNode {
  readonly element: SchemaElement;
  readonly children: readonly SchemaNode[];
}

const MAX_DEPTH = 200;
const MAX_DECIMAL_PRECISION = 38;

/** The top-level columns of a schema, which the footer lists depth first. */
export function schemaColumns(schema: readonly SchemaElement[], path: string): readonly SchemaNode[] {
  let next = 0;
  const node = (depth: number): SchemaNode => {
    const element = schema[next++];
    if (!element || depth > MAX_DEPTH) throw corrupt(`cannot read the Parquet file ${path}: its schema is malformed`);
    const children: SchemaNode[] = [];
    while (children.length < (element.childCount ?? 0)) children.push(node(depth + 1));
    return { element, children };
  };
  const { children } = node(0);
  if (children.length === 0) throw corrupt(`cannot read the Parquet file ${path}: it has no columns`);
  return children;
}

/** `int96` is the type to give to INT96 columns, which state no precision. */
export function fieldsOf(nodes: readonly SchemaNode[], int96: DataType): Field[] {
  return nodes.map((node) => fieldOf(node, int96));
}

function fieldOf(node: SchemaNode, int96: DataType): Field {
  const type = valueType(node, int96);
  const repeated = node.element.repetition === Repetition.repeated;
  return { name: node.element.name, type: repeated ? types.array(type) : type };
}

function valueType({ element, children }: SchemaNode, int96: DataType): DataType {
  const [only] = children;
  if (!only) return element.type === Physical.int96 ? int96 : leafType(element);
  const wrapsRepeated = children.length === 1 && only.element.repetition === Repetition.repeated;
  const isMap = element.converted === Converted.map || element.converted === Converted.mapEntries;
  if (wrapsRepeated && isMap && only.children.length === 2) {
    return types.map(fieldOf(only.children[0]!, int96).type, fieldOf(only.children[1]!, int96).type);
  }
  if (wrapsRepeated && element.converted === Converted.list) {
    // In the older two-level form, the repeated node is itself the element.
    const twoLevels = only.children.length !== 1 || ['array', `${element.name}_tuple`].includes(only.element.name);
    return types.array(twoLevels ? valueType(only, int96) : fieldOf(only.children[0]!, int96).type);
  }
  return types.row(fieldsOf(children, int96));
}

const BY_ANNOTATION: Readonly<Record<number, DataType>> = {
  [Converted.utf8]: types.string,
  [Converted.enum]: types.string,
  [Converted.json]: types.string,
  [Converted.date]: types.date,
  [Converted.timeMillis]: types.time(3),
  [Converted.timeMicros]: types.time(6),
  [Converted.timestampMillis]: types.timestamp(3),
  [Converted.timestampMicros]: types.timestamp(6),
  [Converted.int8]: types.tinyint,
  [Converted.int16]: types.smallint,
  [Converted.uint8]: types.smallint,
  [Converted.uint16]: types.int,
  [Converted.uint32]: types.bigint,
  [Converted.uint64]: types.decimal(20, 0),
};

const BY_STORAGE: Readonly<Record<number, DataType>> = {
  [Physical.boolean]: types.boolean,
  [Physical.int32]: types.int,
  [Physical.int64]: types.bigint,
  [Physical.float]: types.float,
  [Physical.double]: types.double,
};

function leafType({ type = -1, converted = -1, logical = {}, precision = 0, scale = 0 }: SchemaElement): DataType {
  const clock = logical.time ?? logical.timestamp;
  if (clock) {
    const digits = clock.unit.millis ? 3 : clock.unit.micros ? 6 : 9;
    return (logical.time ? types.time : clock.adjustedToUtc ? types.timestampLtz : types.timestamp)(digits);
  }
  const decimal = logical.decimal ?? (converted === Converted.decimal ? { precision, scale } : undefined);
  if (decimal) {
    return decimal.precision > MAX_DECIMAL_PRECISION ? types.double : types.decimal(decimal.precision, decimal.scale);
  }
  if (logical.string || logical.uuid) return types.string;
  if (logical.float16) return types.float;
  return BY_ANNOTATION[converted] ?? BY_STORAGE[type] ?? types.bytes;
}
