// The stored values of an event's rows, found without a schema. It is slow, and for the few tables that need a look.
import { Cursor } from '../wire/cursor.ts';
import { FieldType } from '../wire/field-types.ts';
import type { RowsEvent } from './events.ts';

/** Undefined stands for a column that was not logged. */
type Image = readonly (Buffer | null | undefined)[];

const PARTIAL_JSON_OPTION = 1;

/** The old and the new row of an update come in turn. */
export function imagesOf({ table, body, change, partialJson }: RowsEvent): Image[] {
  const columns = table.columns();
  const cursor = new Cursor(body);
  const bitmapOf = (count: number): Buffer => cursor.take(Math.ceil(count / 8));
  const flagged = (positions: readonly number[]): number[] => {
    const bitmap = bitmapOf(positions.length);
    return positions.filter((_, i) => bitmap[i >> 3]! & (1 << (i & 7)));
  };
  cursor.packed();
  const first = flagged([...columns.keys()]);
  const second = change === 'update' ? flagged([...columns.keys()]) : first;
  const images: Image[] = [];
  while (cursor.remaining > 0) {
    if (partialJson && images.length % 2 === 1 && cursor.packed() & PARTIAL_JSON_OPTION)
      bitmapOf(columns.filter(({ type }) => type === FieldType.json).length);
    const logged = images.length % 2 === 0 ? first : second;
    const nulls = new Set(flagged(logged));
    const image: (Buffer | null)[] = [];
    for (const at of logged) {
      const { size, prefix } = columns[at]!;
      image[at] = nulls.has(at) ? null : cursor.take(prefix === 0 ? size : cursor.uint(prefix));
    }
    images.push(image);
  }
  return images;
}
