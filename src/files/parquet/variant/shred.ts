// Takes variants apart into the columns of a layout. A value goes to a typed column only if it comes back the same.
import { ByteValues } from '../../../engine/byte-values.ts';
import type { Vector } from '../../../engine/vector.ts';
import type { ResultColumn } from '../../../engine/work.ts';
import { copyBytes } from '../../../types/bytes/views.ts';
import { type DataType, isInteger, type TypeOf } from '../../../types/data-type.ts';
import type { Datum } from '../../../types/datum.ts';
import { powerOfTen } from '../../../types/decimal.ts';
import { Basic, Primitive, widthOf, writeUnsigned } from '../../../types/variant/encoding.ts';
import { MISSING, VariantReader } from '../../../types/variant/reader.ts';
import { TYPED } from './layout.ts';

/** In place of a position: the group around the node is NULL. */
const ABSENT = -2;

const reader = new VariantReader();

/** The columns of `shreddedLayout`. */
export function shred(variants: Vector, layout: DataType): ResultColumn {
  const { buffers, starts, lengths } = new ByteValues(variants);
  const root = new NodeColumns(layout);
  const metadata: Datum[] = [];
  for (let row = 0; row < variants.length; row++) {
    const bytes = buffers[row];
    const at = bytes ? reader.open(bytes, starts[row], lengths[row]) : ABSENT;
    metadata.push(bytes ? bytes.subarray(starts[row], at) : null);
    root.add(at);
  }
  const { sizes, parts } = root.result();
  return { sizes, parts: [metadata, ...parts] };
}

class NodeColumns {
  private readonly present: (0 | null)[] = [];
  private readonly values: Datum[] = [];
  private readonly typed: TypedColumns | undefined;

  constructor(node: DataType) {
    const type = (node as TypeOf<'ROW'>).fields.find(({ name }) => name === TYPED)?.type;
    if (type?.kind === 'ROW') this.typed = new ObjectColumns(type);
    else if (type?.kind === 'ARRAY') this.typed = new ArrayColumns(type);
    else this.typed = type && new ScalarColumn(type);
  }

  add(at: number): void {
    this.present.push(at === ABSENT ? null : 0);
    const left = this.typed?.add(at);
    this.values.push(left !== undefined ? left : at < 0 ? null : reader.bytes.subarray(at, reader.endOf(at)));
  }

  result(): { sizes: (0 | null)[]; parts: ResultColumn[] } {
    return { sizes: this.present, parts: this.typed ? [this.values, this.typed.result()] : [this.values] };
  }
}

interface TypedColumns {
  /** Gives what is left for `value`, or undefined if it took nothing. */
  add(at: number): Uint8Array | null | undefined;
  result(): ResultColumn;
}

class ObjectColumns implements TypedColumns {
  private readonly present: (0 | null)[] = [];
  private readonly members: readonly NodeColumns[];
  private readonly indexes: ReadonlyMap<string, number>;
  private readonly positions: Int32Array;
  private readonly others: number[] = [];

  constructor({ fields }: TypeOf<'ROW'>) {
    this.members = fields.map(({ type }) => new NodeColumns(type));
    this.indexes = new Map(fields.map(({ name }, i) => [name, i]));
    this.positions = new Int32Array(fields.length);
  }

  add(at: number): Uint8Array | null | undefined {
    const { members, positions, others } = this;
    const fits = at >= 0 && reader.isObject(at);
    this.present.push(fits ? 0 : null);
    positions.fill(fits ? MISSING : ABSENT);
    others.length = 0;
    for (let i = 0, count = fits ? reader.count(at) : 0; i < count; i++) {
      const index = this.indexes.get(reader.key(at, i));
      if (index === undefined) others.push(i);
      else positions[index] = reader.child(at, i);
    }
    for (let i = 0; i < members.length; i++) members[i]!.add(positions[i]!);
    return !fits ? undefined : others.length > 0 ? someMembers(at, others) : null;
  }

  result(): ResultColumn {
    return { sizes: this.present, parts: this.members.map((member) => member.result()) };
  }
}

/** An object of those members, under the same metadata. */
function someMembers(object: number, indexes: readonly number[]): Uint8Array {
  let size = 0;
  for (const index of indexes) {
    const start = reader.child(object, index);
    size += reader.endOf(start) - start;
  }
  const count = indexes.length;
  const isLarge = Number(count > 0xff);
  const idWidth = widthOf(indexes.reduce((most, index) => Math.max(most, reader.keyId(object, index)), 0));
  const width = widthOf(size);
  const content = (isLarge ? 5 : 2) + count * idWidth + (count + 1) * width;
  const bytes = Buffer.allocUnsafe(content + size);
  bytes[0] = (isLarge << 6) | ((idWidth - 1) << 4) | ((width - 1) << 2) | Basic.object;
  let at = writeUnsigned(bytes, 1, isLarge ? 4 : 1, count);
  for (const index of indexes) at = writeUnsigned(bytes, at, idWidth, reader.keyId(object, index));
  let offset = 0;
  for (const index of indexes) {
    const start = reader.child(object, index);
    const length = reader.endOf(start) - start;
    copyBytes(reader.bytes, start, length, bytes, content + offset);
    at = writeUnsigned(bytes, at, width, offset);
    offset += length;
  }
  writeUnsigned(bytes, at, width, offset);
  return bytes;
}

class ArrayColumns implements TypedColumns {
  private readonly sizes: (number | null)[] = [];
  private readonly elements: NodeColumns;

  constructor({ element }: TypeOf<'ARRAY'>) {
    this.elements = new NodeColumns(element);
  }

  add(at: number): null | undefined {
    const count = at >= 0 && reader.isArray(at) ? reader.count(at) : null;
    this.sizes.push(count);
    if (count === null) return undefined;
    for (let i = 0; i < count; i++) this.elements.add(reader.child(at, i));
    return null;
  }

  result(): ResultColumn {
    return { sizes: this.sizes, parts: [this.elements.result()] };
  }
}

const INTEGER_LIMITS = { TINYINT: 2 ** 7, SMALLINT: 2 ** 15, INT: 2 ** 31, BIGINT: 2 ** 63 };

class ScalarColumn implements TypedColumns {
  private readonly values: Datum[] = [];

  constructor(private readonly type: DataType) {}

  add(at: number): null | undefined {
    const value = at >= 0 && reader.isScalar(at) ? this.typedValue(at) : null;
    this.values.push(value);
    return value === null ? undefined : null;
  }

  result(): ResultColumn {
    return this.values;
  }

  private typedValue(at: number): Datum {
    const { type } = this;
    const own = reader.type(at);
    if (own.kind === 'BIGINT' && isInteger(type)) {
      const value = reader.unscaled(at);
      const limit = INTEGER_LIMITS[type.kind];
      return type.kind === 'BIGINT' ? BigInt(value) : value >= -limit && value < limit ? Number(value) : null;
    }
    if (type.kind === 'DECIMAL' && (own.kind === 'BIGINT' || own.kind === 'DECIMAL')) {
      const places = type.scale - (own.kind === 'DECIMAL' ? own.scale : 0);
      if (places < 0) return null;
      const value = BigInt(reader.unscaled(at)) * powerOfTen(places);
      return (value < 0n ? -value : value) < powerOfTen(type.precision) ? value : null;
    }
    if (own.kind !== type.kind || reader.primitive(at) > Primitive.string) return null;
    const value = reader.datum(at);
    // The engine's dictionaries take the two zeros for one.
    return Object.is(value, -0) ? null : value;
  }
}
