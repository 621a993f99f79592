// The engine's rows as the library's objects, with no `Datum` made on the way where that would cost.
import { textsOf } from '../engine/cells/cells.ts';
import { hasPlainCells, plainCells } from '../engine/cells/plain.ts';
import type { Vector } from '../engine/vector.ts';
import { type Field, isInteger } from '../types/data-type.ts';
import { objectMaker } from '../types/object-maker.ts';
import { type Row, type Value, valueConverter } from '../types/values.ts';

/** Vectors after those of the fields are left alone. */
export function objectReader(fields: readonly Field[]): (vectors: readonly Vector[]) => Row[] {
  const makeRows = objectMaker<Value>(fields);
  return (vectors) => makeRows(vectors.slice(0, fields.length).map(valuesOf), vectors[0]!.length);
}

/** The values that `valueConverter` gives. */
function valuesOf(vector: Vector): Value[] {
  const { type } = vector;
  if (hasPlainCells(type) && !isInteger(type)) return textsOf(vector, plainCells(vector));
  switch (type.kind) {
    case 'ARRAY':
      return vector.lists(valuesOf(vector.children()[0]!));
    case 'MAP':
    case 'MULTISET':
      return mapsOf(vector);
    case 'ROW':
      return vector.withNulls(objectMaker<Value>(type.fields)(vector.children().map(valuesOf), vector.length));
    case 'DECIMAL':
    case 'TIME':
    case 'TIMESTAMP':
    case 'TIMESTAMP_LTZ':
    case 'VARIANT':
      return vector.values().map(valueConverter(type));
    default:
      return vector.values() as Value[];
  }
}

function mapsOf(vector: Vector): Value[] {
  const [keys, values] = vector.children()[0]!.children().map(valuesOf) as [Value[], Value[]];
  const spans = vector.view(Uint32Array);
  return vector.build((row) => {
    const map = new Map<Value, Value>();
    for (let i = spans[row * 4]!, end = i + spans[row * 4 + 2]!; i < end; i++) map.set(keys[i]!, values[i]!);
    return map;
  });
}
