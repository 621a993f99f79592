// Held columns get the schema that the engine would write for them, so that `layOut` serves both.
import { valueWidth } from '../../../engine/vector.ts';
import type { DataType } from '../../../types/data-type.ts';
import { childTypes } from '../../../types/data-type.ts';
import { leafElement } from '../../spool/schema.ts';
import type { SchemaNode } from '../file-schema.ts';
import { Converted, Physical, Repetition, type SchemaElement } from '../metadata.ts';

export function nodeOf(type: DataType, name = '', repetition: number = Repetition.optional): SchemaNode {
  const [first, second] = childTypes(type);
  if (!first) return { element: { name, repetition, ...scalarElement(type) }, children: [] };
  if (type.kind === 'ROW')
    return group(
      { name, repetition },
      type.fields.map((field) => nodeOf(field.type)),
    );
  const entry = second
    ? group({ name: 'key_value', repetition: Repetition.repeated }, [
        nodeOf(first, 'key', Repetition.required),
        nodeOf(second, 'value'),
      ])
    : group({ name: 'list', repetition: Repetition.repeated }, [nodeOf(first, 'element')]);
  return group({ name, repetition, converted: second ? Converted.map : Converted.list }, [entry]);
}

const group = (element: SchemaElement, children: readonly SchemaNode[]): SchemaNode => ({
  element: { ...element, childCount: children.length },
  children,
});

function scalarElement(type: DataType): Partial<SchemaElement> {
  if (type.kind !== 'DECIMAL') return leafElement(type);
  const { precision, scale } = type;
  return {
    ...leafElement(type),
    ...(valueWidth(type) < 8 && { type: Physical.int32 }),
    logical: { decimal: { precision, scale } },
  };
}
