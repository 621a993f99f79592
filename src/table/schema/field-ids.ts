import type { DataType, Field } from '../../types/data-type.ts';

/** The type with `change` applied to the fields of its outermost ROWs. */
function mapRows(type: DataType, change: (fields: readonly Field[]) => Field[]): DataType {
  switch (type.kind) {
    case 'ROW':
      return { ...type, fields: change(type.fields) };
    case 'ARRAY':
    case 'MULTISET':
      return { ...type, element: mapRows(type.element, change) };
    case 'MAP':
      return { ...type, key: mapRows(type.key, change), value: mapRows(type.value, change) };
    default:
      return type;
  }
}

/** Gives each field that has no id the next one, depth first. */
export function assignIds(fields: readonly Field[], highest: number): { fields: Field[]; highestFieldId: number } {
  let highestFieldId = highest;
  const assign = (list: readonly Field[]): Field[] =>
    list.map((field) => ({ ...field, id: field.id ?? ++highestFieldId, type: mapRows(field.type, assign) }));
  return { fields: assign(fields), highestFieldId };
}

export function withoutIds(fields: readonly Field[]): Field[] {
  return fields.map(({ id: _, ...field }) => ({ ...field, type: mapRows(field.type, withoutIds) }));
}

/** A type that replaces `old`: its nested fields are the old ones where their names are the same. */
export function inheritIds(type: DataType, old: DataType): DataType {
  if (type.kind === 'ROW' && old.kind === 'ROW') {
    const fields = type.fields.map((field) => {
      const before = old.fields.find(({ name }) => name === field.name);
      return before ? { ...before, ...field, type: inheritIds(field.type, before.type) } : field;
    });
    return { ...type, fields };
  }
  if (type.kind === 'MAP' && old.kind === 'MAP') {
    return { ...type, key: inheritIds(type.key, old.key), value: inheritIds(type.value, old.value) };
  }
  return 'element' in type && 'element' in old ? { ...type, element: inheritIds(type.element, old.element) } : type;
}
