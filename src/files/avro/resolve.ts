// Matches a file's schema with the fields that are wanted, by name.
import {
  type DataType,
  entryTypes,
  type Field,
  isBinary,
  isText,
  isTimestamp,
  typeName,
  types,
} from '../../types/data-type.ts';
import { nanosPerTick } from '../columns/column.ts';
import type { Schema } from './schema.ts';
import { type ReaderPlan, Step, ValueReader } from './value-reader.ts';

const NANOS_PER_UNIT: Readonly<Record<string, number>> = { millis: 1e6, micros: 1e3, nanos: 1 };
const FIXED_SIZES: Readonly<Record<string, number>> = { null: 0, boolean: 1, float: 4, double: 8 };

/** Reads whole records, as a ROW of the fields. A type that does not fit throws a plain error. */
export const recordReader = (schema: Schema, fields: readonly Field[]): ValueReader =>
  readerOf(schema, types.row(fields), '');

function readerOf(stated: Schema, type: DataType, column: string): ValueReader {
  const { schema, nullBranch } = withoutNull(stated);
  const plan = nestedPlan(schema, type, column) ?? scalarPlan(schema, type);
  if (plan) return new ValueReader({ ...plan, type, nullBranch });
  const stored = typeof schema.logicalType === 'string' ? schema.logicalType : schema.type;
  throw new Error(column ? `column '${column}' holds Avro's ${stored}, not ${typeName(type)}` : 'it holds no records');
}

function withoutNull(schema: Schema): { schema: Schema; nullBranch: number } {
  const isPair = schema.type === 'union' && schema.children.length === 2;
  const nullBranch = isPair ? schema.children.findIndex((branch) => branch.type === 'null') : -1;
  return { schema: nullBranch < 0 ? schema : schema.children[1 - nullBranch]!, nullBranch };
}

function nestedPlan(schema: Schema, type: DataType, column: string): ReaderPlan | undefined {
  if (type.kind === 'ROW') return schema.type === 'record' ? recordPlan(schema, type.fields, column) : undefined;
  const list = (items: readonly Schema[], sides: readonly DataType[]): ReaderPlan => {
    const parts = sides.map((side, i) => readerOf(items[i]!, side, column));
    return { step: Step.list, parts, children: parts };
  };
  if (type.kind === 'ARRAY') return schema.type === 'array' ? list(schema.children, [type.element]) : undefined;
  if (type.kind !== 'MAP' && type.kind !== 'MULTISET') return undefined;
  const entry = schema.type === 'array' ? schema.children[0]! : schema;
  const isEntry = entry.type === (entry === schema ? 'map' : 'record') && entry.children.length === 2;
  return isEntry ? list(entry.children, entryTypes(type)) : undefined;
}

function recordPlan(schema: Schema, fields: readonly Field[], column: string): ReaderPlan {
  const positions = new Map(fields.map((field, position) => [field.name, position]));
  const children: (ValueReader | DataType)[] = fields.map((field) => field.type);
  const parts = schema.children.map((child, i) => {
    const name = schema.fieldNames![i]!;
    const position = positions.get(name);
    if (position === undefined) return skipperOf(child);
    positions.delete(name);
    const reader = readerOf(child, fields[position]!.type, column ? `${column}.${name}` : name);
    children[position] = reader;
    return reader;
  });
  return { step: Step.record, parts, children };
}

function scalarPlan({ type: stored, logicalType, scale = 0, size }: Schema, type: DataType): ReaderPlan | undefined {
  const when = (fits: boolean, plan: ReaderPlan): ReaderPlan | undefined => (fits ? plan : undefined);
  const isBytes = stored === 'bytes' || stored === 'fixed';
  if (isText(type) || isBinary(type))
    return when(isBytes || stored === 'string', { step: stored === 'fixed' ? Step.fixedBytes : Step.bytes, size });
  if (isTimestamp(type)) {
    const unit = /^(?:local-)?timestamp-(millis|micros|nanos)$/.exec(String(logicalType))?.[1];
    const factor = unit ? NANOS_PER_UNIT[unit]! / nanosPerTick(type) : 0;
    return when(stored === 'long' && factor >= 1, factor > 1 ? { step: Step.long, factor } : { step: Step.long });
  }
  switch (type.kind) {
    case 'BOOLEAN':
      return when(stored === 'boolean', { step: Step.boolean });
    case 'TINYINT':
    case 'SMALLINT':
    case 'INT':
    case 'DATE':
    case 'TIME':
      return when(stored === 'int', { step: Step.int });
    case 'BIGINT':
      return when(stored === 'long' || stored === 'int', { step: Step.long });
    case 'FLOAT':
      return when(stored === 'float', { step: Step.float });
    case 'DOUBLE':
      return when(stored === 'double', { step: Step.double });
    case 'DECIMAL':
      return when(isBytes && logicalType === 'decimal' && scale === type.scale, {
        step: stored === 'fixed' ? Step.fixedDecimal : Step.decimal,
        size,
      });
    default:
      return undefined;
  }
}

function skipperOf(stated: Schema): ValueReader {
  const { schema, nullBranch } = withoutNull(stated);
  const parts = schema.children.map(skipperOf);
  const size = schema.type === 'fixed' ? schema.size : FIXED_SIZES[schema.type];
  return new ValueReader({ step: size === undefined ? skipStep(schema) : Step.skipFixed, nullBranch, size, parts });
}

function skipStep({ type }: Schema): Step {
  if (type === 'bytes' || type === 'string') return Step.skipBytes;
  if (type === 'array' || type === 'map') return Step.skipList;
  return type === 'record' ? Step.skipRecord : type === 'union' ? Step.skipUnion : Step.skipNumber;
}
