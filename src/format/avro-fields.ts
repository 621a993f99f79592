// How our Avro schemas relate to those of other writers, which may lack fields or have more.
import type { AvroField, AvroRecord, AvroType } from './avro.ts';

/** Fields that a newer Paimon wrote and we do not know. They are written back as they were. */
export interface ForeignFields {
  readonly fields: readonly AvroField[];
  readonly values: Readonly<Record<string, unknown>>;
}

export function required(name: string, type: AvroType): AvroField {
  return { name, type };
}

export function nullable(name: string, type: AvroType): AvroField {
  return { name, type: ['null', type], default: null };
}

export function record(name: string, fields: readonly AvroField[]): AvroRecord {
  return { type: 'record', name: `org.apache.paimon.avro.generated.${name}`, fields };
}

export function arrayOf(items: AvroType): AvroType {
  return { type: 'array', items };
}

function withoutNull(type: AvroType): Exclude<AvroType, readonly AvroType[]> {
  return Array.isArray(type) ? type.find((branch) => branch !== 'null') : (type as string);
}

/** Such as `long` or `record`; a reference to a named type counts as a record. */
function kindOf(type: AvroType): string {
  const bare = withoutNull(type);
  const name = typeof bare === 'string' ? bare : bare.type;
  return /^(int|long|string|bytes|array)$/.test(name) ? name : 'record';
}

/** Throws unless the writer's type has all that ours requires, with the same types. */
export function requireFields(ours: AvroType, theirs: AvroType, name = 'the record'): void {
  if (kindOf(ours) !== kindOf(theirs)) throw new Error(`${name} has the wrong type`);
  const [our, their] = [withoutNull(ours), withoutNull(theirs)];
  if (typeof our === 'string' || typeof their === 'string') return;
  if ('items' in our && 'items' in their) requireFields(our.items as AvroType, their.items as AvroType, name);
  if (our.type !== 'record') return;
  for (const field of (our as AvroRecord).fields) {
    const match = (their as AvroRecord).fields.find((candidate) => candidate.name === field.name);
    if (match) requireFields(field.type, match.type, field.name);
    else if (!('default' in field)) throw new Error(`it lacks ${field.name}`);
  }
}

export function nestedRecord(parent: AvroRecord, name: string): AvroRecord {
  return withoutNull(parent.fields.find((field) => field.name === name)!.type) as AvroRecord;
}

/** Picks from a record the fields that only the writer knows, unless they are all null. */
export function foreignPicker(ours: AvroRecord, theirs: AvroRecord): (values: object) => ForeignFields | undefined {
  const fields = theirs.fields.filter(({ name }) => !ours.fields.some((field) => field.name === name));
  if (fields.length === 0) return () => undefined;
  return (values) => {
    const picked = fields.map(({ name }) => [name, (values as Record<string, unknown>)[name]] as const);
    return picked.some(([, value]) => value !== null) ? { fields, values: Object.fromEntries(picked) } : undefined;
  };
}

/** Our schema with the foreign fields of the records after its own, all nullable as some records may lack them. */
export function withForeign(ours: AvroRecord, records: readonly { foreign?: ForeignFields | undefined }[]): AvroRecord {
  const lists = new Set(records.map(({ foreign }) => foreign?.fields ?? ours.fields));
  lists.delete(ours.fields);
  const added = new Map([...lists].flat().map(({ name, type }) => [name, nullable(name, withoutNull(type))]));
  return { ...ours, fields: [...ours.fields, ...added.values()] };
}
