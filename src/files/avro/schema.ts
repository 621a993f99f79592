// Avro's schemas: the one that Lochan writes for its fields, and any that a file may state.
import { type DataType, entryTypes, type Field, isBinary, isText } from '../../types/data-type.ts';

const PRIMITIVES = ['null', 'boolean', 'int', 'long', 'float', 'double', 'bytes', 'string'] as const;

export interface Schema {
  readonly type: (typeof PRIMITIVES)[number] | 'fixed' | 'enum' | 'array' | 'map' | 'record' | 'union';
  readonly logicalType?: unknown;
  readonly scale?: unknown;
  /** The bytes of a `fixed`. */
  readonly size?: number;
  /** A record's fields, a union's branches, an array's items, or a map's keys and values. */
  readonly children: readonly Schema[];
  readonly fieldNames?: readonly string[];
  /** The values that it spells out to. References to named types can double this at every level. */
  readonly weight: number;
}

const MAX_DEPTH = 400;
const MAX_WEIGHT = 1_000_000;

/** Damage throws a plain error, and so does a type that contains itself. */
export function parseSchema(text: string): Schema {
  const named = new Map<string, Schema>();

  const parse = (json: unknown, namespace: string, depth: number): Schema => {
    if (depth > MAX_DEPTH) throw new Error('its schema is nested too deeply');
    if (Array.isArray(json))
      return node(
        { type: 'union' },
        json.map((branch) => parse(branch, namespace, depth + 1)),
      );
    const spec = (typeof json === 'string' ? { type: json } : json) as Record<string, unknown>;
    const { type, logicalType, scale } = spec;
    if (typeof type !== 'string') return parse(type, namespace, depth + 1);
    const primitive = PRIMITIVES.find((name) => name === type);
    if (primitive) return node({ type: primitive, logicalType, scale });
    if (type === 'array') return node({ type }, [parse(spec.items, namespace, depth + 1)]);
    if (type === 'map') return node({ type }, [node({ type: 'string' }), parse(spec.values, namespace, depth + 1)]);
    if (type === 'record' || type === 'fixed' || type === 'enum') return define(type, spec, namespace, depth);
    const known = named.get(fullName(type, namespace)) ?? named.get(type);
    if (!known) throw new Error(`its schema uses the type '${type}' before the end of its definition`);
    return known;
  };

  const define = (type: Schema['type'], spec: Record<string, unknown>, outer: string, depth: number): Schema => {
    const name = fullName(String(spec.name), typeof spec.namespace === 'string' ? spec.namespace : outer);
    const namespace = name.slice(0, Math.max(0, name.lastIndexOf('.')));
    const fields = type === 'record' ? (spec.fields as { name: string; type: unknown }[]) : [];
    const size = type === 'fixed' ? Number(spec.size) : 0;
    if (!Number.isSafeInteger(size) || size < 0) throw new Error(`the type '${name}' has no size`);
    const schema = node(
      { type, size, logicalType: spec.logicalType, scale: spec.scale, fieldNames: fields.map((field) => field.name) },
      fields.map((field) => parse(field.type, namespace, depth + 1)),
    );
    named.set(name, schema);
    return schema;
  };

  return parse(JSON.parse(text), '', 0);
}

const fullName = (name: string, namespace: string): string =>
  name.includes('.') || namespace === '' ? name : `${namespace}.${name}`;

function node(own: Omit<Schema, 'children' | 'weight'>, children: readonly Schema[] = []): Schema {
  const weight = children.reduce((sum, child) => sum + child.weight, 1);
  if (weight > MAX_WEIGHT) throw new Error('its schema is too large');
  return { ...own, children, weight };
}

/** Avro's own maps have strings for keys. The others are arrays of records. */
const hasStringKeys = (type: DataType): boolean =>
  (type.kind === 'MAP' || type.kind === 'MULTISET') && isText(entryTypes(type)[0]);

/**
 * Paimon's schema for the fields, except that every value but a map's key may be NULL: a retraction or a partial update
 * need not have the table's NOT NULL columns.
 */
export function schemaText(fields: readonly Field[]): string {
  let records = 0;
  const record = (members: readonly object[]): object => ({
    type: 'record',
    name: `record${records++}`,
    fields: members,
  });
  const member = (name: string, type: DataType): object => ({ name, type: optional(type), default: null });
  const optional = (type: DataType): unknown[] => ['null', required(type)];
  const required = (type: DataType): unknown => {
    if (type.kind === 'ROW') return record(type.fields.map((field) => member(field.name, field.type)));
    if (type.kind === 'ARRAY') return { type: 'array', items: optional(type.element) };
    if (type.kind !== 'MAP' && type.kind !== 'MULTISET') return scalarSchema(type);
    const [key, value] = entryTypes(type);
    if (hasStringKeys(type)) return { type: 'map', values: optional(value) };
    return {
      type: 'array',
      logicalType: 'map',
      items: record([{ name: 'key', type: required(key) }, member('value', value)]),
    };
  };
  return JSON.stringify(record(fields.map((field) => member(field.name, field.type))));
}

function scalarSchema(type: DataType): unknown {
  if (isText(type)) return 'string';
  if (isBinary(type)) return 'bytes';
  switch (type.kind) {
    case 'BOOLEAN':
    case 'FLOAT':
    case 'DOUBLE':
      return type.kind.toLowerCase();
    case 'BIGINT':
      return 'long';
    case 'DECIMAL':
      return { type: 'bytes', logicalType: 'decimal', precision: type.precision, scale: type.scale };
    case 'DATE':
      return { type: 'int', logicalType: 'date' };
    case 'TIME':
      return { type: 'int', logicalType: 'time-millis' };
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ': {
      // Paimon has the two the wrong way round: Avro's local timestamps are those without a zone.
      const name = type.kind === 'TIMESTAMP' ? 'timestamp' : 'local-timestamp';
      return { type: 'long', logicalType: `${name}-${type.precision > 3 ? 'micros' : 'millis'}` };
    }
    default:
      return 'int';
  }
}
