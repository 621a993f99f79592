// SQL that reads a stored variant, or one path of it. It names only the columns that it needs, and so the engine reads
// only those. Naming a group, even to test it for NULL, would read all that is in it.

import { engineType, literal } from '../../../engine/sql-text.ts';
import type { Work } from '../../../engine/work.ts';
import { workFunction } from '../../../engine/work-function.ts';
import {
  type DataType,
  isBinary,
  isInteger,
  isNested,
  isText,
  isVariant,
  MAX_LENGTH,
  typeName,
  types,
  type VariantPart,
} from '../../../types/data-type.ts';
import { corrupt } from '../../../types/errors.ts';
import { DOUBLE_DIGITS } from '../../../types/floating.ts';
import type { VariantPath } from '../../../types/variant/encoding.ts';
import { assemble, extractEncoded } from './assemble.ts';
import { descend, fieldOf, METADATA, type Stored, TYPED, VALUE } from './layout.ts';

export interface StoredVariant {
  readonly work: Work;
  readonly sql: string;
  readonly type: DataType;
  /** Lochan wrote it, so it is in the canonical form unless it is shredded. */
  readonly isOwn: boolean;
  /** Names it in messages. */
  readonly subject: string;
  /** Gives a stored scalar the engine's type for it. */
  scalar(sql: string, type: DataType): string;
}

export function variantSql(variant: StoredVariant): string {
  const root: Stored = { type: variant.type, route: [] };
  const value = fieldOf(root, VALUE);
  if (fieldOf(root, TYPED) || !value) return assembledSql(variant, root);
  return variant.isOwn ? `(${metadataSql(variant)} || ${sqlOf(variant, value)})` : encodedSql(variant, value, []);
}

/** The column of that `type` which a `VariantPart` describes. */
export function variantPartSql(variant: StoredVariant, { path, besides }: VariantPart, type: DataType): string {
  const { node, rest } = descend(variant.type, path);
  const value = fieldOf(node, VALUE);
  const typed = rest.length === 0 ? fieldOf(node, TYPED) : undefined;
  const readAs = (wanted: DataType | undefined): string | undefined =>
    typed && wanted && typedSql(variant, typed, wanted);
  if (!isVariant(type)) return readAs(type) ?? literal(null, type);
  if (!typed) return value ? encodedSql(variant, value, rest) : literal(null, type);
  const taken = readAs(besides);
  if (!taken) return assembledSql(variant, node);
  const isEncoded = value ? `${sqlOf(variant, value)} IS NOT NULL` : 'false';
  const isLeft = `${isEncoded} OR (${sqlOf(variant, typed)} IS NOT NULL AND ${taken} IS NULL)`;
  return `CASE WHEN ${isLeft} THEN ${assembledSql(variant, node)} END`;
}

function sqlOf({ sql }: StoredVariant, { route }: Stored): string {
  return route.reduce(
    (outer, step) => (step < 0 ? `list_extract(${outer}, ${-step})` : `struct_extract_at(${outer}, ${step + 1})`),
    sql,
  );
}

function metadataSql(variant: StoredVariant): string {
  const metadata = fieldOf({ type: variant.type, route: [] }, METADATA);
  if (metadata && isBinary(metadata.type)) return sqlOf(variant, metadata);
  throw corrupt(`${variant.subject} holds ${typeName(variant.type)}, which is no VARIANT`);
}

function assembledSql(variant: StoredVariant, node: Stored): string {
  const call = workFunction(variant.work, {
    parameters: [types.bytes, node.type],
    returns: types.variant,
    compute: ([metadata, nodes]) => assemble(metadata!, nodes!, node.type, node.route.length === 0),
  });
  // The CASE keeps the cast out of the engine's scan, which knows no tuples.
  const stored = `CASE WHEN ${metadataSql(variant)} IS NOT NULL THEN ${sqlOf(variant, node)} END`;
  // Structs are cast by name, and tuples by position. Rebuilding each level takes time exponential in the depth.
  const renamed = `CAST(CAST(${stored} AS ${tupleType(node.type)}) AS ${engineType(node.type)})`;
  return call(metadataSql(variant), renamed);
}

function tupleType(type: DataType): string {
  if (type.kind === 'ROW') return `TUPLE(${type.fields.map((field) => tupleType(field.type))})`;
  return type.kind === 'ARRAY' ? `${tupleType(type.element)}[]` : engineType(type);
}

function encodedSql(variant: StoredVariant, value: Stored, path: VariantPath): string {
  const call = workFunction(variant.work, {
    parameters: [types.bytes, types.bytes],
    returns: types.variant,
    compute: ([metadata, values]) => extractEncoded(metadata!, values!, path),
  });
  const sql = sqlOf(variant, value);
  return `CASE WHEN ${sql} IS NOT NULL THEN ${call(metadataSql(variant), sql)} END`;
}

/** A typed column as the wanted type, where the engine's cast agrees with that of a variant, and otherwise NULL. */
function typedSql(variant: StoredVariant, typed: Stored, to: DataType): string | undefined {
  const { type: from } = typed;
  if (isNested(from)) return undefined;
  const sql = variant.scalar(sqlOf(variant, typed), from);
  const cast = `TRY_CAST(${sql} AS ${engineType(to)})`;
  if (to.kind === 'VARCHAR' && to.length === MAX_LENGTH) return isText(from) || isInteger(from) ? cast : undefined;
  if (isInteger(from)) return isInteger(to) || to.kind === 'DECIMAL' || to.kind === 'DOUBLE' ? cast : undefined;
  if (from.kind === 'DECIMAL' && to.kind === 'DECIMAL') return from.scale <= to.scale ? cast : undefined;
  if (from.kind === 'DECIMAL' && to.kind === 'DOUBLE') {
    // The engine divides two doubles, which rounds correctly only if both are exact.
    return from.scale <= DOUBLE_DIGITS
      ? `CASE WHEN abs(${cast}) < 1e${DOUBLE_DIGITS - from.scale} THEN ${cast} END`
      : undefined;
  }
  return typeName(from) === typeName({ ...to, nullable: true }) ? sql : undefined;
}
