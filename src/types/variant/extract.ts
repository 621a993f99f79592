import { VariantBuilder } from './builder.ts';
import type { VariantPath } from './encoding.ts';
import { MISSING, VariantReader } from './reader.ts';

const reader = new VariantReader();
const builder = new VariantBuilder();

/** The value at a path, as a canonical variant of its own; null if there is none. */
export function variantAt(path: VariantPath, variant: Uint8Array, start = 0, length = variant.length): Buffer | null {
  return detached(reader, reader.follow(reader.open(variant, start, length), path));
}

export function detached(source: VariantReader, at: number): Buffer | null {
  if (at === MISSING) return null;
  builder.begin().copy(source, at);
  return builder.finish(true);
}
