import { copyViewed, viewOf } from '../../types/bytes/views.ts';
import type { Vector } from '../vector.ts';
import type { Cells } from './cells.ts';

/** Text or bytes as they are. */
export function byteCells(vector: Vector): Cells {
  const words = vector.view(Uint32Array);
  const starts = new Uint32Array(vector.length);
  const sources = new Array<DataView>(vector.length);
  const views = new Map<Buffer, DataView>();
  let [room, lastSource, lastView]: [number, Buffer?, DataView?] = [0];
  vector.forEachBytes((row, source, start, length) => {
    if (source !== lastSource) {
      lastView = views.get(source) ?? viewOf(source);
      views.set(source, lastView);
      lastSource = source;
    }
    sources[row] = lastView!;
    starts[row] = start;
    room += length;
  });
  return {
    room,
    put(row, into, at) {
      const length = words[row * 4]!;
      copyViewed(sources[row]!, starts[row]!, length, into, at);
      return at + length;
    },
  };
}
