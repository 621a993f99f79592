// Avro container files. Records are avsc's work; its own containers are streams, which cost more than a commit may.
import { createRequire } from 'node:module';
import type * as Avsc from 'avsc';
import { LRUCache } from 'lru-cache';
import { asBuffer } from '../types/bytes/views.ts';
import { unsupported } from '../types/errors.ts';
import { type Allowance, boundedTap, requireTame, type Tap } from './avro-bounds.ts';
import { BLOCK_DECODERS, compressBlock, SYNC, WRITTEN_CODEC } from './avro-codecs.ts';
import { unpackLimit } from './unpack-limit.ts';

export type AvroType = string | readonly AvroType[] | AvroRecord | { readonly type: string; [key: string]: unknown };

export interface AvroRecord {
  readonly type: 'record';
  readonly name: string;
  readonly fields: readonly AvroField[];
}

export interface AvroField {
  readonly name: string;
  readonly type: AvroType;
  readonly default?: null;
}

type TapReader = { _read(tap: Tap): unknown };

const MAGIC = Buffer.from('Obj\x01', 'latin1');
const RECORDS_PER_BLOCK = 1024;
/** About what a decoded value takes in memory. */
const BYTES_PER_VALUE = 32;

/** These are read as `bigint`, and every other long as a number. */
const WIDE_FIELDS = new Set(['_MIN_SEQUENCE_NUMBER', '_MAX_SEQUENCE_NUMBER']);

function loadAvsc() {
  const require = createRequire(import.meta.url);
  // The package's main file also loads its RPC layer.
  const { Type, builtins } = require('avsc/lib/types.js') as { Type: typeof Avsc.Type; builtins: typeof Avsc.types };
  const PlainTap = require('avsc/lib/utils.js').Tap as new (buffer: Buffer) => Tap;
  return {
    Type,
    long: Type.forSchema('long'),
    metadata: Type.forSchema({ type: 'map', values: 'bytes' }),
    wideLong: builtins.LongType.__with({
      fromBuffer: (buffer: Buffer): bigint => buffer.readBigInt64LE(),
      toBuffer: (value: bigint): Buffer => Buffer.from(BigInt64Array.of(value).buffer),
      fromJSON: BigInt,
      toJSON: Number,
      isValid: (value: unknown): boolean => typeof value === 'bigint',
      compare: (left: bigint, right: bigint): number => Number(left - right),
    }),
    BoundedTap: boundedTap(PlainTap),
  };
}

let loaded: ReturnType<typeof loadAvsc> | undefined;

function avsc(): ReturnType<typeof loadAvsc> {
  loaded ??= loadAvsc();
  return loaded;
}

const compiled = new LRUCache<string, { schema: AvroRecord; type: Avsc.Type }>({
  max: 32,
  memoMethod(text) {
    const { Type, wideLong } = avsc();
    const widened = JSON.parse(text, (_, value) =>
      WIDE_FIELDS.has(value?.name) ? { ...value, type: wideLong } : value,
    );
    const type = Type.forSchema(widened, { omitRecordMethods: true });
    requireTame(type);
    return { schema: JSON.parse(text), type };
  },
});

export function encodeContainer(schema: AvroRecord, records: readonly object[]): Buffer {
  const { long, metadata } = avsc();
  const text = JSON.stringify(schema);
  const { type } = compiled.memo(text);
  const header = metadata.toBuffer({ 'avro.schema': Buffer.from(text), 'avro.codec': Buffer.from(WRITTEN_CODEC) });
  const parts = [MAGIC, header, SYNC];
  for (let start = 0; start < records.length; start += RECORDS_PER_BLOCK) {
    const some = records.slice(start, start + RECORDS_PER_BLOCK);
    const block = compressBlock(Buffer.concat(some.map((record) => type.toBuffer(record))));
    parts.push(long.toBuffer(some.length), long.toBuffer(block.length), block, SYNC);
  }
  return Buffer.concat(parts);
}

/** Files with one schema give the same `schema` object. Damage throws a plain error. */
export function decodeContainer(bytes: Uint8Array, subject: string): { schema: AvroRecord; records: unknown[] } {
  const { BoundedTap, metadata } = avsc();
  let room = unpackLimit(bytes.length);
  const allowance: Allowance = { values: room / BYTES_PER_VALUE };
  const tap = new BoundedTap(asBuffer(bytes), allowance);
  const magic = take(tap, MAGIC.length);
  if (/^(ORC|PAR1)/.test(magic.toString('latin1')))
    throw unsupported(`${subject}, whose 'manifest.format' is not avro,`, {
      remedy: 'use Paimon itself for this table',
    });
  if (!magic.equals(MAGIC)) throw new Error('it is not an Avro file');
  const header = (metadata as unknown as TapReader)._read(tap) as Record<string, Buffer | undefined>;
  const sync = take(tap, SYNC.length);
  const codec = header['avro.codec']?.toString() ?? 'null';
  const decompress = BLOCK_DECODERS.get(codec);
  if (!decompress)
    throw unsupported(`the compression '${codec}' of ${subject}`, { remedy: 'use Paimon itself for this table' });
  const { schema, type } = compiled.memo(String(header['avro.schema']));
  const records: unknown[] = [];
  while (tap.pos < tap.buf.length) {
    const count = tap.readLong();
    const block = new BoundedTap(decompress(take(tap, tap.readLong()), room), allowance);
    room -= block.buf.length;
    if (!take(tap, SYNC.length).equals(sync)) throw new Error('a block does not end where it should');
    if (count > block.buf.length) throw new Error('a block claims more records than it has bytes');
    for (let i = 0; i < count; i++) records.push((type as unknown as TapReader)._read(block));
    if (block.pos !== block.buf.length) throw new Error('a block does not hold what it claims');
  }
  return { schema, records };
}

function take(tap: Tap, length: number): Buffer {
  if (length < 0 || tap.pos + length > tap.buf.length) throw new Error('it ends too early');
  tap.pos += length;
  return tap.buf.subarray(tap.pos - length, tap.pos);
}
