// The stored values of an event's rows, found without a schema. It is slow, and for the few tables that need a look.
import { Cursor } from '../wire/cursor.ts';
import { FieldType } from '../wire/field-types.ts';
import type { RowsEvent } from './events.ts';

/** Undefined stands for NULL. */
type Image = readonly (Buffer | undefined)[];

const PARTIAL_JSON_OPTION = 1;

/** The old and the new row of an update come in turn. Undefined if the rows are not whole. */
export function imagesOf({ table, body, change, partialJson }: RowsEvent): Image[] | undefined {
  const columns = table.columns();
  const cursor = new Cursor(body);
  const bitmapOf = (count: number): Buffer => cursor.take(Math.ceil(count / 8));
  const flags = (): boolean[] => {
    const bitmap = bitmapOf(columns.length);
    return columns.map((_, i) => (bitmap[i >> 3]! & (1 << (i & 7))) !== 0);
  };
  cursor.packed();
  if (flags().includes(false) || (change === 'update' && flags().includes(false))) return undefined;
  const images: Image[] = [];
  while (cursor.remaining > 0) {
    if (partialJson && images.length % 2 === 1 && cursor.packed() & PARTIAL_JSON_OPTION)
      bitmapOf(columns.filter(({ type }) => type === FieldType.json).length);
    images.push(
      flags().map((isNull, i) => {
        const { size, prefix } = columns[i]!;
        return isNull ? undefined : cursor.take(prefix === 0 ? size : cursor.uint(prefix));
      }),
    );
  }
  return images;
}
