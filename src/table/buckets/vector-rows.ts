import { ByteValues } from '../../engine/byte-values.ts';
import { holdsNanos } from '../../engine/sql-text.ts';
import { type Vector, valueWidth } from '../../engine/vector.ts';
import { RowWriter } from '../../format/binary-row.ts';
import { isCompact } from '../../format/row-writer.ts';
import { type DataType, isBinary, isNested, isText, isTimestamp } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';

type FieldSetter = (row: number) => void;

/** Turns the engine's vectors into Paimon's binary rows, one at a time, making no JavaScript value of common types. */
export class VectorRows {
  readonly writer: RowWriter;
  private setters: FieldSetter[] = [];

  constructor(types: readonly DataType[]) {
    this.writer = new RowWriter(types);
  }

  /** `pack` gives the bytes that stand for a nested value. */
  use(vectors: readonly Vector[], pack?: (value: Datum) => Uint8Array): void {
    this.setters = vectors.map((vector, field) => {
      const set = setterOf(this.writer, field, vector, pack);
      return vector.hasNulls() ? (row) => (vector.isNull(row) ? this.writer.setNull(field) : set(row)) : set;
    });
  }

  /** The hash of each row. With no vectors all are 0. */
  hashesOf(vectors: readonly Vector[], length: number): Int32Array {
    const hashes = new Int32Array(length);
    this.use(vectors);
    if (vectors.length > 0) for (let row = 0; row < length; row++) hashes[row] = this.at(row).hash();
    return hashes;
  }

  /** The writer, holding one row of the vectors in use. */
  at(row: number): RowWriter {
    const { writer, setters } = this;
    writer.reset();
    for (let field = 0; field < setters.length; field++) setters[field]!(row);
    return writer;
  }
}

function setterOf(writer: RowWriter, field: number, vector: Vector, pack?: (value: Datum) => Uint8Array): FieldSetter {
  const { type } = vector;
  if (isText(type) || isBinary(type) || type.kind === 'VARIANT') {
    const { buffers, starts, lengths } = new ByteValues(vector);
    return (row) => writer.setBytes(field, buffers[row]!, starts[row]!, lengths[row]!);
  }
  if (type.kind === 'BIGINT' || (type.kind === 'DECIMAL' && valueWidth(type) === 8)) {
    const words = vector.view(Int32Array);
    return (row) => writer.setWords(field, words[row * 2]!, words[row * 2 + 1]!);
  }
  if (type.kind === 'INT' || type.kind === 'DATE') {
    const words = vector.view(Int32Array);
    return (row) => writer.setInt32(field, words[row]!);
  }
  if (isTimestamp(type) && !holdsNanos(type)) return microsSetter(writer, field, vector);
  const values = vector.values();
  if (pack && isNested(type)) return (row) => writer.setDatum(field, pack(values[row]!));
  return (row) => writer.setDatum(field, values[row]!);
}

function microsSetter(writer: RowWriter, field: number, vector: Vector): FieldSetter {
  const words = vector.view(Int32Array);
  const compact = isCompact(vector.type);
  return (row) => {
    // Long division by 1,000, half by half, since 64 bits do not fit a double and a bigint is slow.
    const high = Math.floor(words[row * 2 + 1]! / 1000);
    const rest = (words[row * 2 + 1]! - high * 1000) * 2 ** 32 + (words[row * 2]! >>> 0);
    const low = Math.floor(rest / 1000);
    if (compact) writer.setWords(field, low, high);
    else writer.setFineTimestamp(field, low, high, (rest - low * 1000) * 1000);
  };
}
