// DuckDB's C interface. Its object-oriented wrapper takes longer to load than a first query takes to run.
import { createRequire } from 'node:module';
import type * as Bindings from '@duckdb/node-bindings';
import { type DataType, entryTypes } from '../types/data-type.ts';
import { member } from './relation.ts';
import { engineType } from './sql-text.ts';

export const duckdb: typeof Bindings = createRequire(import.meta.url)('@duckdb/node-bindings');

export type NativeChunk = Bindings.DataChunk;
export type NativeConnection = Bindings.Connection;
export type NativeDatabase = Bindings.Database;
export type NativeResult = Bindings.Result;
export type NativeVector = Bindings.Vector;

/** The most rows that a chunk holds. */
export const CHUNK_ROWS = duckdb.vector_size();

export function nativeType(type: DataType): Bindings.LogicalType {
  switch (type.kind) {
    case 'DECIMAL':
      return duckdb.create_decimal_type(type.precision, type.scale);
    case 'ARRAY':
      return duckdb.create_list_type(nativeType(type.element));
    case 'MAP':
    case 'MULTISET': {
      const [key, value] = entryTypes(type);
      return duckdb.create_map_type(nativeType(key), nativeType(value));
    }
    case 'ROW':
      return duckdb.create_struct_type(
        type.fields.map((field) => nativeType(field.type)),
        type.fields.map((_, i) => member(i)),
      );
    default:
      return duckdb.create_logical_type(duckdb.Type[engineType(type) as keyof typeof duckdb.Type]);
  }
}

/** A native type in the words of `engineType`. */
export function nativeTypeName(type: Bindings.LogicalType): string {
  const id = duckdb.get_type_id(type);
  switch (id) {
    case duckdb.Type.DECIMAL:
      return `DECIMAL(${duckdb.decimal_width(type)},${duckdb.decimal_scale(type)})`;
    case duckdb.Type.LIST:
      return `${nativeTypeName(duckdb.list_type_child_type(type))}[]`;
    case duckdb.Type.MAP:
      return `MAP(${nativeTypeName(duckdb.map_type_key_type(type))},${nativeTypeName(duckdb.map_type_value_type(type))})`;
    case duckdb.Type.STRUCT: {
      const length = duckdb.struct_type_child_count(type);
      const members = Array.from({ length }, (_, i) => nativeTypeName(duckdb.struct_type_child_type(type, i)));
      return `STRUCT(${members.map((name, i) => `${member(i)} ${name}`).join(',')})`;
    }
    default:
      return duckdb.Type[id] ?? `type ${id}`;
  }
}
