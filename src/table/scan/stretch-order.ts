import { extname } from 'node:path';
import type { PlacedFile } from './records.ts';

/** The engine plans this many scans in a few milliseconds. */
const FEW_STRETCHES = 16;

/**
 * Only neighbouring files of one schema and format share a scan, and after a change of either, every bucket has old
 * files and new. This brings like files together. Those of one bucket keep their order.
 */
export function inFewStretches(files: readonly PlacedFile[]): readonly PlacedFile[] {
  const layouts = files.map(({ file }) => file.schemaId + extname(file.name));
  if (layouts.filter((layout, i) => layout !== layouts[i - 1]).length <= FEW_STRETCHES) return files;
  const order: string[] = [];
  const stretches: PlacedFile[][] = [];
  const reached = new Map<PlacedFile['bucket'], number>();
  for (const [i, placed] of files.entries()) {
    let index = order.indexOf(layouts[i]!, reached.get(placed.bucket));
    if (index < 0) index = order.push(layouts[i]!) - 1;
    stretches[index] ??= [];
    stretches[index]!.push(placed);
    reached.set(placed.bucket, index);
  }
  return stretches.flat();
}
