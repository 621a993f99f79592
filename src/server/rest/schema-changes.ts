// Applies the protocol's changes to a table. Whether the result is allowed is for `alterTable` to say.
import type { JsonObject } from '../../format/json.ts';
import { decodeType } from '../../format/type-json.ts';
import { definitionOf, physicalFields, storedOptions, type TableDefinition } from '../../table/schema/definition.ts';
import { inheritIds, withoutIds } from '../../table/schema/field-ids.ts';
import { type DataType, type Field, withNullable } from '../../types/data-type.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import { type Options, withoutOptions } from '../../types/options.ts';
import { missing, taken } from './failure.ts';

interface Shape {
  readonly fields: readonly Field[];
  readonly options: Options;
  readonly comment?: string | undefined;
}

type Change = (shape: Shape) => Partial<Shape>;
type Path = readonly string[];
/** Edits the list that holds, or is to hold, the field `name`. */
type ListEdit = (fields: readonly Field[], name: string) => readonly Field[];
type TypeEdit = (type: DataType) => DataType;

interface Move {
  readonly type: string;
  readonly reference: string | undefined;
}

export function applyChanges(definition: TableDefinition, changes: readonly Change[]): TableDefinition {
  const { primaryKey: primaryKeys, partitionKeys, comment } = definition;
  let after: Shape = { fields: physicalFields(definition), options: storedOptions(definition), comment };
  for (const change of changes) after = { ...after, ...change(after) };
  if (after.fields.some(({ name, type }) => type.nullable && primaryKeys.includes(name))) {
    throw invalid('a column of the primary key cannot allow NULL');
  }
  return definitionOf({ ...after, primaryKeys, partitionKeys });
}

export function decodeChanges(request: JsonObject): Change[] {
  return request.objects('changes').map(decodeChange);
}

function decodeChange(json: JsonObject): Change {
  const action = json.text('action');
  switch (action) {
    case 'setOption': {
      const set = { [json.text('key')]: json.text('value') };
      return ({ options }) => ({ options: { ...options, ...set } });
    }
    case 'removeOption': {
      const key = json.text('key');
      return ({ options }) => ({ options: withoutOptions(options, [key]) });
    }
    case 'updateComment': {
      const comment = json.optional('comment', json.text);
      return () => ({ comment });
    }
    case 'updateColumnPosition': {
      const [name, move] = [json.object('move').text('fieldName'), decodeMove(json.object('move'))];
      if (move.reference === name) throw invalid(`'${name}' cannot be placed beside itself`);
      return ({ fields }) => {
        const position = positionOf(fields, name);
        return { fields: insert(fields.toSpliced(position, 1), fields[position]!, move) };
      };
    }
    default: {
      const [edit, typeEdit] = decodeColumnEdit(action, json);
      const path = json.texts('fieldNames');
      if (path.length === 0) throw invalid(`'${action}' names no column`);
      return ({ fields }) => ({ fields: editAt(fields, path, edit, typeEdit) });
    }
  }
}

/** A change of type may also aim at an array's `element` or a map's `value`, which are no fields. */
function decodeColumnEdit(action: string, json: JsonObject): [ListEdit, TypeEdit?] {
  const onType = (edit: TypeEdit): [ListEdit, TypeEdit] => [onField((old) => ({ ...old, type: edit(old.type) })), edit];
  const onText = (member: 'description' | 'defaultValue', text: string | undefined): [ListEdit] => [
    onField(({ [member]: _, ...field }) => ({ ...field, ...(text !== undefined && { [member]: text }) })),
  ];
  switch (action) {
    case 'addColumn': {
      const [type, description] = [typeIn(json, 'dataType'), json.optional('comment', json.text)];
      const stated = json.optional('move', json.object);
      const move = stated ? decodeMove(stated) : { type: 'LAST', reference: undefined };
      const rest = { type, ...(description !== undefined && { description }) };
      return [(fields, name) => insert(fields, { name: freeName(fields, name), ...rest }, move)];
    }
    case 'renameColumn': {
      const to = json.text('newName');
      return [(fields, name) => onField((field) => ({ ...field, name: freeName(fields, to) }))(fields, name)];
    }
    case 'dropColumn':
      return [(fields, name) => fields.toSpliced(positionOf(fields, name), 1)];
    case 'updateColumnType': {
      const [type, keepsNullability] = [typeIn(json, 'newDataType'), json.raw('keepNullability') === true];
      return onType((old) => withNullable(inheritIds(type, old), (keepsNullability ? old : type).nullable));
    }
    case 'updateColumnNullability': {
      const nullable = json.raw('newNullability');
      if (typeof nullable !== 'boolean') throw new Error("'newNullability' is neither true nor false");
      return onType((old) => withNullable(old, nullable));
    }
    case 'updateColumnComment':
      return onText('description', json.optional('newComment', json.text));
    case 'updateColumnDefaultValue':
      return onText('defaultValue', json.optional('newDefaultValue', json.text));
    default:
      throw unsupported(`the schema change '${action}'`, { remedy: 'make it with ALTER TABLE through Lochan' });
  }
}

/** The ids of nested fields are the table's to give. */
function typeIn(json: JsonObject, key: string): DataType {
  return withoutIds([{ name: key, type: decodeType(json, key) }])[0]!.type;
}

function decodeMove(json: JsonObject): Move {
  const type = json.text('type').toUpperCase();
  if (type === 'FIRST' || type === 'LAST') return { type, reference: undefined };
  if (type === 'AFTER' || type === 'BEFORE') return { type, reference: json.text('referenceFieldName') };
  throw new Error(`'${type}' is no place for a column`);
}

function insert(fields: readonly Field[], field: Field, { type, reference }: Move): Field[] {
  if (reference === undefined) return type === 'FIRST' ? [field, ...fields] : [...fields, field];
  return fields.toSpliced(positionOf(fields, reference) + (type === 'AFTER' ? 1 : 0), 0, field);
}

function onField(edit: (field: Field) => Field): ListEdit {
  return (fields, name) => {
    const position = positionOf(fields, name);
    return fields.with(position, edit(fields[position]!));
  };
}

function editAt(fields: readonly Field[], path: Path, edit: ListEdit, typeEdit?: TypeEdit): readonly Field[] {
  const within = (type: DataType, steps: Path): DataType => {
    if (steps.length === 0 && typeEdit) return typeEdit(type);
    const [step, ...rest] = steps;
    if (type.kind === 'ROW' && step !== undefined)
      return { ...type, fields: editAt(type.fields, steps, edit, typeEdit) };
    if (type.kind === 'ARRAY' && step === 'element') return { ...type, element: within(type.element, rest) };
    if (type.kind === 'MAP' && step === 'value') return { ...type, value: within(type.value, rest) };
    throw missing('COLUMN', path.join('.'));
  };
  const descend = onField((field) => ({ ...field, type: within(field.type, path.slice(1)) }));
  return (path.length === 1 ? edit : descend)(fields, path[0]!);
}

function positionOf(fields: readonly Field[], name: string): number {
  const position = fields.findIndex((field) => field.name === name);
  if (position < 0) throw missing('COLUMN', name);
  return position;
}

function freeName(fields: readonly Field[], name: string): string {
  if (fields.some((field) => field.name === name)) throw taken('COLUMN', name);
  return name;
}
