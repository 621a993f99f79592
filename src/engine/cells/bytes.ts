import { copyViewed, viewOf } from '../../types/bytes/views.ts';
import type { Vector } from '../vector.ts';
import type { Cells } from './cells.ts';

/** Gives what to write in place of a value, or undefined to write it as it is. */
export type Respell = (bytes: Buffer, start: number, length: number) => Buffer | undefined;

/** Text or bytes. */
export function byteCells(vector: Vector, respell?: Respell): Cells {
  const [starts, lengths] = [new Uint32Array(vector.length), new Uint32Array(vector.length)];
  const sources = new Array<DataView>(vector.length);
  const views = new Map<Buffer, DataView>();
  let [room, lastSource, lastView]: [number, Buffer?, DataView?] = [0];
  vector.forEachBytes((row, source, start, length) => {
    if (source !== lastSource) {
      lastView = views.get(source) ?? viewOf(source);
      views.set(source, lastView);
      lastSource = source;
    }
    const other = respell?.(source, start, length);
    sources[row] = other ? viewOf(other) : lastView!;
    starts[row] = other ? 0 : start;
    lengths[row] = other ? other.length : length;
    room += lengths[row]!;
  });
  return {
    room,
    put(row, into, at) {
      copyViewed(sources[row]!, starts[row]!, lengths[row]!, into, at);
      return at + lengths[row]!;
    },
  };
}
