// Parquet's layout of a variant. It is a group with `metadata`, and that group is also the first node. A node has the
// encoded `value`, a `typed_value`, or both; the latter is a scalar, a list of nodes or a group of nodes by key.
//
// A shape says what is shredded: a scalar type, an ARRAY or a ROW of shapes, or VARIANT for nothing.
import { type DataType, type Field, isBinary, isText, isTimestamp, types } from '../../../types/data-type.ts';
import type { VariantPath } from '../../../types/variant/encoding.ts';

export const METADATA = 'metadata';
export const VALUE = 'value';
export const TYPED = 'typed_value';

/** Java reads the ids, though it finds fields by name. */
const group = (fields: readonly Field[]): DataType => types.row(fields.map((field, id) => ({ ...field, id })));
const binary = (name: string): Field => ({ name, type: types.bytes });

export const shreddedLayout = (shape: DataType): DataType => group([binary(METADATA), ...nodeFields(shape)]);

function nodeFields(shape: DataType): Field[] {
  return shape.kind === 'VARIANT' ? [binary(VALUE)] : [binary(VALUE), { name: TYPED, type: typedOf(shape) }];
}

function typedOf(shape: DataType): DataType {
  const node = (part: DataType): DataType => group(nodeFields(part));
  if (shape.kind === 'ARRAY') return types.array(node(shape.element));
  if (shape.kind === 'ROW') return group(shape.fields.map(({ name, type }) => ({ name, type: node(type) })));
  if (isTimestamp(shape)) return { ...shape, precision: 6, nullable: true };
  return isText(shape) ? types.string : isBinary(shape) ? types.bytes : { ...shape, nullable: true };
}

/** A part of a stored column, and the way to it: positions of fields, and -1 - index for an element of a list. */
export interface Stored {
  readonly type: DataType;
  readonly route: readonly number[];
}

export function fieldOf({ type, route }: Stored, name: string): Stored | undefined {
  const position = type.kind === 'ROW' ? type.fields.findIndex((field) => field.name === name) : -1;
  return type.kind === 'ROW' && position >= 0
    ? { type: type.fields[position]!.type, route: [...route, position] }
    : undefined;
}

/** The last node on a path, and the steps that are left. These lead into its `value`, as they were not shredded. */
export function descend(column: DataType, path: VariantPath): { node: Stored; rest: VariantPath } {
  let node: Stored = { type: column, route: [] };
  for (const [i, step] of path.entries()) {
    const typed = fieldOf(node, TYPED);
    const next =
      typeof step === 'string'
        ? typed && fieldOf(typed, step)
        : typed?.type.kind === 'ARRAY' && step >= 0 && { type: typed.type.element, route: [...typed.route, -1 - step] };
    if (!next) return { node, rest: path.slice(i) };
    node = next;
  }
  return { node, rest: [] };
}

/** What reading one path touches. */
export function partsRead(column: DataType, path: VariantPath): Stored[] {
  const { node, rest } = descend(column, path);
  const parts = [fieldOf({ type: column, route: [] }, METADATA), rest.length > 0 ? fieldOf(node, VALUE) : node];
  return parts.filter((part) => part !== undefined);
}
