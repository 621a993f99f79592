// avsc trusts its input: it reads on past the end, and makes as many values as a count asks for.
import type * as Avsc from 'avsc';

/** avsc's cursor over a buffer. */
export interface Tap {
  buf: Buffer;
  pos: number;
  readLong(): number;
}

/** What is left of the values that one file may hold. */
export interface Allowance {
  values: number;
}

/** Every value of a schema that `requireTame` accepts starts with one of these. */
const READS = ['readInt', 'readLong', 'readBoolean', 'readFloat', 'readDouble', 'readFixed', 'unpackLongBytes'];
/** Paimon's records nest three deep, and have some thirty fields in all. */
const MAX_RECORD_DEPTH = 5;
const MAX_TYPES = 2000;

export function boundedTap(PlainTap: new (buffer: Buffer) => Tap): new (buffer: Buffer, allowance: Allowance) => Tap {
  class BoundedTap extends PlainTap {
    constructor(
      buffer: Buffer,
      readonly allowance: Allowance,
    ) {
      super(buffer);
    }
  }
  for (const name of READS) {
    const read = PlainTap.prototype[name];
    Object.assign(BoundedTap.prototype, {
      [name](this: BoundedTap, length?: number): unknown {
        if (this.allowance.values-- <= 0) throw new Error('it holds far more values than its size allows');
        const value = read.call(this, length);
        if (!(this.pos >= 0 && this.pos <= this.buf.length)) throw new Error('it ends too early');
        return value;
      },
    });
  }
  return BoundedTap;
}

interface Parts {
  readonly fields?: readonly { readonly type: Avsc.Type }[];
  readonly types?: readonly Avsc.Type[];
  readonly itemsType?: Avsc.Type;
  readonly valuesType?: Avsc.Type;
  readonly size?: number;
}

/** Throws if the schema could make values, or many records, out of no bytes. */
export function requireTame(root: Avsc.Type): void {
  let visited = 0;
  const visit = (type: Avsc.Type, depth: number): void => {
    const { fields, types, itemsType, valuesType, size } = type as Parts;
    if (depth > MAX_RECORD_DEPTH || ++visited > MAX_TYPES) throw new Error('its schema is too intricate');
    if (type.typeName === 'null' || fields?.length === 0 || size === 0)
      throw new Error('its schema has a value of no bytes');
    const branches = types?.filter(({ typeName }) => typeName !== 'null');
    for (const part of fields?.map((field) => field.type) ?? branches ?? [itemsType ?? valuesType]) {
      if (part) visit(part, depth + (fields ? 1 : 0));
    }
  };
  visit(root, 0);
}
