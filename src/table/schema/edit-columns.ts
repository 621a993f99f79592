// The edits that ALTER TABLE makes to a list of columns. `parents` leads to the ROW whose fields are meant.
import { defaultText, takesDefault } from '../../expr/default-value.ts';
import { type DataType, type Field, typeName } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import { positionsOfName } from '../../types/search.ts';
import { didYouMean } from '../../types/suggest.ts';
import { type Column, physical, physicalFields } from './definition.ts';
import { inheritIds } from './field-ids.ts';

export type Place = 'first' | { readonly after: string } | undefined;
export type ColumnEdit = (columns: readonly Column[]) => Column[];

export function addColumn(column: Column, place: Place): ColumnEdit {
  return (columns) => {
    requireFree(columns, column.name);
    return insert(columns, column, place, columns.length);
  };
}

/** What the new definition leaves out, the comment for one, stays as it was. */
export function modifyColumn(column: Column, place: Place): ColumnEdit {
  return (columns) => {
    const position = positionOf(columns, column.name);
    const old = columns[position]!;
    if ((old.kind === 'physical') !== (column.kind === 'physical')) {
      throw invalid(`the ${old.kind} column '${old.name}' cannot become ${column.kind}; drop it and add it again`);
    }
    const modified: Column =
      old.kind === 'physical' && column.kind === 'physical'
        ? { ...old, ...column, type: inheritIds(column.type, old.type) }
        : { ...(old.description !== undefined && { description: old.description }), ...column };
    if (typeof place === 'object' && place.after === old.name) throw invalid(`'${old.name}' cannot come after itself`);
    return insert(columns.toSpliced(position, 1), modified, place, position);
  };
}

export function renameColumn(name: string, to: string): ColumnEdit {
  return (columns) => {
    const position = positionOf(columns, name);
    requireFree(columns, to);
    return columns.with(position, { ...columns[position]!, name: to });
  };
}

export function dropColumn(name: string): ColumnEdit {
  return (columns) => columns.toSpliced(positionOf(columns, name), 1);
}

export function setDefault(name: string, defaultValue: string): ColumnEdit {
  return (columns) => {
    const position = positionOf(columns, name);
    const column = requirePhysical(columns[position]!);
    if (!takesDefault(column.type) && defaultText({ ...column, defaultValue }) !== undefined)
      throw invalid(`column '${name}' cannot have a default, as it is ${typeName(column.type)}`);
    return columns.with(position, { ...column, defaultValue });
  };
}

/** Applies the edit within a nested ROW. The steps `element` and `value` lead into an ARRAY and a MAP. */
export function within(parents: readonly string[], edit: ColumnEdit): ColumnEdit {
  const [name, ...rest] = parents;
  if (name === undefined) return edit;
  return (columns) => {
    const position = positionOf(columns, name);
    const parent = requirePhysical(columns[position]!);
    return columns.with(position, { ...parent, type: editType(parent.type, parent, rest, edit) });
  };
}

function editType(type: DataType, owner: Field, steps: readonly string[], edit: ColumnEdit): DataType {
  const past = (step: string): readonly string[] => (steps[0] === step ? steps.slice(1) : steps);
  if (type.kind === 'ARRAY') return { ...type, element: editType(type.element, owner, past('element'), edit) };
  if (type.kind === 'MAP') return { ...type, value: editType(type.value, owner, past('value'), edit) };
  if (type.kind !== 'ROW') throw invalid(`'${owner.name}' is ${typeName(owner.type)}, which has no fields`);
  const columns = within(steps, edit)(type.fields.map(physical));
  columns.forEach(requirePhysical);
  return { ...type, fields: physicalFields({ columns }) };
}

function requirePhysical(column: Column): Column & { kind: 'physical' } {
  if (column.kind !== 'physical')
    throw invalid(`'${column.name}' must be a stored column here, not a ${column.kind} one`);
  return column;
}

function insert(columns: readonly Column[], column: Column, place: Place, otherwise: number): Column[] {
  const position = place === undefined ? otherwise : place === 'first' ? 0 : positionOf(columns, place.after) + 1;
  return columns.toSpliced(position, 0, column);
}

export function positionOf(columns: readonly { readonly name: string }[], name: string): number {
  const [position] = positionsOfName(columns, name);
  if (position !== undefined) return position;
  const names = columns.map((column) => column.name);
  throw invalid(`there is no column '${name}'${didYouMean(name, names)}`);
}

function requireFree(columns: readonly Column[], name: string): void {
  if (columns.some((column) => column.name === name)) throw invalid(`there is already a column '${name}'`);
}
