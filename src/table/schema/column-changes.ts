// Paimon's rules for how columns may change from one schema to the next.

import { commonType } from '../../expr/coercion.ts';
import { canEvolve } from '../../expr/evolve.ts';
import {
  bareTypeName,
  childTypes,
  type DataType,
  dimensionOf,
  type Field,
  isBlob,
  isNested,
  typeName,
} from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { bucketOptions, type Table } from '../table.ts';
import { definitionOptions } from './options.ts';

const ADD_ANOTHER = 'add a column of that type, and fill it with UPDATE';

/** Key columns keep their types, as stored rows are placed and sorted by them. */
export function requireSameKeys(table: Table, fields: readonly Field[]): void {
  const bucketKey = bucketOptions.bucketKey.isSet(table.schema.options) ? table.bucketKey : [];
  const roles = { 'partition key': table.partitionKey, 'primary key': table.primaryKey, 'bucket key': bucketKey };
  for (const [role, positions] of Object.entries(roles)) {
    for (const old of positions.map((position) => table.fields[position]!)) {
      const field = fields.find(({ id }) => id === old.id);
      const refuse = (what: string): Error =>
        invalid(`'${old.name}' is part of the ${role}, so it cannot ${what}; copy the rows into a new table instead`);
      if (!field) throw refuse('be dropped');
      if (bareTypeName(field.type) !== bareTypeName(old.type)) throw refuse('change its type');
      if (field.name !== old.name && role !== 'bucket key') throw refuse('be renamed');
    }
  }
}

export function requireEvolvable(
  before: readonly Field[],
  after: readonly Field[],
  options: Options,
  parent = '',
): void {
  const byId = new Map(before.map((field) => [field.id, field]));
  for (const field of after) {
    const old = byId.get(field.id);
    const name = parent + field.name;
    if (old) requireTypeChange(old.type, field.type, name, options);
    else if (!field.type.nullable)
      throw invalid(`the new column '${name}' cannot be NOT NULL: old rows have no value; leave out NOT NULL`);
  }
}

function requireTypeChange(from: DataType, to: DataType, name: string, options: Options): void {
  const { keepNullable, onlyWiden } = definitionOptions;
  if (from.nullable && !to.nullable && keepNullable.read(options)) {
    throw invalid(`'${name}' cannot become NOT NULL unless the table sets '${keepNullable.key}' = 'false'`);
  }
  const change = `'${name}' cannot change from ${bareTypeName(from)} to ${bareTypeName(to)}`;
  if (isBlob(from) !== isBlob(to)) throw invalid(`${change}: blobs lie in files of their own; ${ADD_ANOTHER}`);
  if (from.kind === 'ROW' && to.kind === 'ROW') {
    const kept = to.fields.map((field) => from.fields.findIndex(({ id }) => id === field.id)).filter((i) => i >= 0);
    if (kept.some((position, i) => position < kept[i - 1]!))
      throw invalid(`${change}: its fields must keep their order`);
    requireEvolvable(from.fields, to.fields, options, `${name}.`);
  } else if (isNested(from) || isNested(to)) {
    if (from.kind !== to.kind || dimensionOf(from) !== dimensionOf(to)) throw invalid(`${change}; ${ADD_ANOTHER}`);
    if (from.kind === 'MAP' && to.kind === 'MAP' && typeName(from.key) !== typeName(to.key)) {
      throw invalid(`${change}: a map's keys keep their type`);
    }
    requireTypeChange(childTypes(from).at(-1)!, childTypes(to).at(-1)!, name, options);
  } else if (onlyWiden.read(options) && !widens(from, to)) {
    throw invalid(`${change}, which may lose something, while the table sets '${onlyWiden.key}'`);
  }
  if (!canEvolve(from, to)) throw invalid(`${change}; ${ADD_ANOTHER}`);
}

/** Every value of the one type is a value of the other. */
export function widens(from: DataType, to: DataType): boolean {
  if (isNested(to)) return typeName(from) === typeName(to);
  const common = commonType([from, to]);
  return common !== undefined && bareTypeName(common) === bareTypeName(to);
}
