// The protocol alters a table by a list of changes that name columns, where Lochan works out the whole next schema.
import type { TableSchema } from '../../format/schema.ts';
import { encodeType } from '../../format/type-json.ts';
import { renameInOptions } from '../../table/schema/rename-in-options.ts';
import { bareTypeName, type DataType, type Field } from '../../types/data-type.ts';
import { unsupported } from '../../types/errors.ts';

type Change = { readonly action: string } & Readonly<Record<string, unknown>>;
type Path = readonly string[];

/** The changes that lead from one schema to the other, when they are applied in order. */
export function changesBetween(old: TableSchema, next: TableSchema): Change[] {
  return [
    ...fieldChanges([], old.fields, next.fields),
    ...optionChanges(old, next),
    ...((old.comment || undefined) === (next.comment || undefined)
      ? []
      : [{ action: 'updateComment', comment: next.comment }]),
  ];
}

/** The server renames columns within options itself, and would refuse to set those that cannot change. */
function* optionChanges(old: TableSchema, { fields, options }: TableSchema): Iterable<Change> {
  const before = renameInOptions(old.options, old.fields, fields);
  for (const key of Object.keys(before)) if (!Object.hasOwn(options, key)) yield { action: 'removeOption', key };
  for (const [key, value] of Object.entries(options))
    if (before[key] !== value) yield { action: 'setOption', key, value };
}

function* fieldChanges(parents: Path, before: readonly Field[], after: readonly Field[]): Iterable<Change> {
  const [oldById, newIds] = [new Map(before.map((field) => [field.id, field])), new Set(after.map(({ id }) => id))];
  const kept = after.filter(({ id }) => oldById.has(id));
  const drops = before
    .filter(({ id }) => !newIds.has(id))
    .map(({ name }) => ({ action: 'dropColumn', fieldNames: [...parents, name] }));
  // Drops come first, as they free names, unless they would leave no field at all.
  if (kept.length > 0) yield* drops;
  yield* renames(
    parents,
    kept.map(({ id, name }) => [oldById.get(id)!.name, name]),
  );
  // Only columns can move; the fields of a ROW keep their order.
  const order = before.flatMap(({ id }) => (newIds.has(id) ? [id] : []));
  for (const [i, field] of kept.entries()) {
    if (order[i] === field.id) continue;
    order.splice(i, 0, ...order.splice(order.indexOf(field.id), 1));
    yield { action: 'updateColumnPosition', move: moveAfter(field, kept[i - 1]) };
  }
  for (const [i, field] of after.entries()) {
    const [old, fieldNames] = [oldById.get(field.id), [...parents, field.name]];
    if (old) {
      yield* typeChanges(fieldNames, old.type, field.type);
      if (old.description !== field.description) {
        yield { action: 'updateColumnComment', fieldNames, newComment: field.description };
      }
    } else {
      const [dataType, move] = [encodeType(field.type), moveAfter(field, after[i - 1])];
      yield { action: 'addColumn', fieldNames, dataType, comment: field.description, move };
    }
    if (old?.defaultValue !== field.defaultValue) {
      yield { action: 'updateColumnDefaultValue', fieldNames, newDefaultValue: field.defaultValue };
    }
  }
  if (kept.length === 0) yield* drops;
}

/** Each waits until its new name is free. */
function* renames(parents: Path, names: readonly (readonly [from: string, to: string])[]): Iterable<Change> {
  const pending = new Map(names.filter(([from, to]) => from !== to));
  while (pending.size > 0) {
    const [from, newName] = [...pending].find(([, to]) => !pending.has(to)) ?? [];
    if (from === undefined)
      throw unsupported('swapping the names of columns in one step, in a REST catalog,', {
        remedy: 'rename one of them to a third name first',
      });
    pending.delete(from);
    yield { action: 'renameColumn', fieldNames: [...parents, from], newName };
  }
}

function* typeChanges(fieldNames: Path, from: DataType, to: DataType): Iterable<Change> {
  if (from.kind === 'ROW' && to.kind === 'ROW') {
    yield* fieldChanges(fieldNames, from.fields, to.fields);
  } else if (from.kind === 'ARRAY' && to.kind === 'ARRAY') {
    yield* typeChanges([...fieldNames, 'element'], from.element, to.element);
  } else if (from.kind === 'MAP' && to.kind === 'MAP') {
    yield* typeChanges([...fieldNames, 'value'], from.value, to.value);
  } else if (bareTypeName(from) !== bareTypeName(to)) {
    yield { action: 'updateColumnType', fieldNames, newDataType: encodeType(to), keepNullability: true };
  }
  if (from.nullable !== to.nullable) {
    yield { action: 'updateColumnNullability', fieldNames, newNullability: to.nullable };
  }
}

function moveAfter({ name }: Field, previous: Field | undefined): object {
  return { fieldName: name, referenceFieldName: previous?.name, type: previous ? 'AFTER' : 'FIRST' };
}
