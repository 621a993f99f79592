// Small files that claim to be huge. Each would take gigabytes or hours if it were believed.
import assert from 'node:assert/strict';
import { afterEach, test } from 'node:test';
import { crc32, deflateRawSync } from 'node:zlib';
import avsc from 'avsc';
import { RoaringBitmap32, roaringLibraryInitialize } from 'roaring-wasm';
import { CODECS } from '../../src/connectors/kafka/records/batch.ts';
import { Payload } from '../../src/connectors/mysql/binlog/payload.ts';
import { BLOCK_DECODERS, compressBlock } from '../../src/format/avro-codecs.ts';
import { decodeDeletionVector, encodeDeletionVectors } from '../../src/format/deletion-vector.ts';
import { decodeManifest } from '../../src/format/manifest-codec.ts';
import { zstdBound } from '../../src/format/unpack-limit.ts';
import { avroFile } from '../support/avro.ts';
import { assertReadOrRefused, damagedCopies, names } from '../support/damage.ts';
import { scratchFolder } from '../support/folders.ts';
import { openLake } from '../support/lake.ts';

afterEach(() => assert.ok(process.memoryUsage.rss() < 2 ** 30, 'the process holds over 1 GB'));

const long = (value) => avsc.Type.forSchema('long').toBuffer(value);
const recordOf = (type, name = 'r') => ({ type: 'record', name, fields: [{ name: 'f', type }] });
const repeat = (bytes, times) => Buffer.concat(new Array(times).fill(bytes));
const refuses = (file, reason) =>
  assert.throws(() => decodeManifest(file, '/m'), {
    kind: 'corrupt',
    message: new RegExp(`/m is damaged: .*${reason}`),
  });

/** A frame that states no size, and repeats one byte for 16 GB. */
const ZSTD_BOMB = Buffer.concat([
  Buffer.from('28b52ffd0058', 'hex'),
  repeat(Buffer.from('02001000', 'hex'), 2 ** 17),
  Buffer.from('010000', 'hex'),
]);
const SNAPPY_BOMB = Buffer.from('ffffffff0f0000000000', 'hex');

test('a manifest that unpacks to gigabytes is refused', () => {
  refuses(avroFile(recordOf('long'), 'zstandard', 1, ZSTD_BOMB), 'unpacks to far more');
  refuses(avroFile(recordOf('long'), 'snappy', 1, SNAPPY_BOMB), 'unpacks to far more');
});

test('a block is unpacked only up to the limit, whatever its codec', () => {
  const plain = Buffer.alloc(2 ** 20);
  const packed = {
    deflate: deflateRawSync(plain),
    zstandard: compressBlock(plain),
    bzip2: Buffer.from(
      '425a683931415926535938571ce50008084000c0040008200030cc0529a60806c4201e2ee48a70a12070ae39ca',
      'hex',
    ),
  };
  for (const [codec, block] of Object.entries(packed)) {
    assert.deepEqual(BLOCK_DECODERS.get(codec)(block, 2 * plain.length), plain);
    assert.throws(() => BLOCK_DECODERS.get(codec)(block, plain.length - 1), /far more|larger than/);
  }
});

test('the bound of zstd frames is never too low, nor a block too high', () => {
  for (const size of [0, 1, 255, 256, 70_000, 131_072, 131_073, 1_000_000]) {
    const frame = compressBlock(Buffer.from(Array.from({ length: size }, (_, i) => (i * i) >> 7)));
    const skipped = Buffer.from('502a4d18020000000000', 'hex');
    const bound = zstdBound(Buffer.concat([frame, skipped, frame])) / 2;
    assert.ok(bound >= size && bound <= size + 2 ** 17, `${bound} for ${size}`);
  }
});

test('an array in a manifest cannot be longer than its bytes, whatever its items', () => {
  const empty = { type: 'record', name: 'e', fields: [] };
  const nothing = { type: 'fixed', name: 'n', size: 0 };
  for (const items of ['null', empty, recordOf('null', 'e'), nothing, 'boolean', 'int', 'float', 'double', 'string']) {
    const file = avroFile(recordOf({ type: 'array', items }), 'null', 1, Buffer.concat([long(2 ** 31), long(0)]));
    refuses(file, '(no bytes|ends too early|far more values)');
  }
});

test('a manifest cannot hold millions of records in a few bytes', () => {
  const count = 50_000_000;
  refuses(avroFile(recordOf('int'), 'zstandard', count, compressBlock(Buffer.alloc(count))), 'far more values');
});

test("a manifest's schema cannot nest without end, or double at each level", () => {
  refuses(avroFile(recordOf('r'), 'null', 1, long(0)), 'too intricate');
  const fields = Array.from({ length: 50 }, (_, i) => ({
    name: `f${i}`,
    type: {
      type: 'record',
      name: `t${i}`,
      fields: ['a', 'b'].map((name) => ({ name, type: i ? `t${i - 1}` : 'int' })),
    },
  }));
  refuses(avroFile({ type: 'record', name: 'r', fields }, 'null', 1, long(0)), 'too intricate');
});

/** An index file whose checksum fits whatever the bitmap is. */
function vectorFile(bitmap) {
  const word = (value) => Buffer.from(Uint32Array.of(value).buffer).swap32();
  const body = Buffer.concat([word(1581511376), bitmap]);
  return Buffer.concat([Buffer.of(1), word(body.length), body, word(crc32(body))]);
}
const RANGE = { dataFile: 'data', offset: 1 };

test('a deletion vector of billions of rows is refused', async () => {
  await roaringLibraryInitialize();
  const all = RoaringBitmap32.fromRange(0, 2 ** 32 - 1);
  await assert.rejects(decodeDeletionVector(vectorFile(all.serialize('portable')), RANGE, '/index'), {
    message: /\/index.* more than/,
  });
});

test('a deletion vector that is damaged under a fitting checksum is refused, or rises', async () => {
  const run = Array.from({ length: 300 }, (_, i) => 65_536 + i + (i > 100 ? 50 : 0));
  const dense = Array.from({ length: 5000 }, (_, i) => 3 * 65_536 + 2 * i);
  for (const positions of [[1, 5, 9, 200_000, ...run], dense]) {
    const { bytes } = await encodeDeletionVectors([['data', Uint32Array.from(positions)]], 32);
    const decode = (bitmap) => decodeDeletionVector(vectorFile(bitmap), RANGE, '/index');
    const intact = bytes.subarray(9, -4);
    const check = async (bitmap) => {
      const rows = await decode(bitmap);
      assert.ok(
        rows.every((row, i) => i === 0 || rows[i - 1] < row),
        'the positions do not rise',
      );
    };
    await assertReadOrRefused(damagedCopies(intact, 500), check, names('/index'));
    assert.deepEqual(await decode(intact), Uint32Array.from(positions).sort());
  }
});

test('a Kafka batch, a MySQL transaction or a text file that unpacks to gigabytes is refused', async () => {
  const codec = (name) => CODECS.find((one) => one.name === name);
  assert.throws(() => codec('zstd').decompressSync(ZSTD_BOMB), /far more/);
  assert.throws(() => codec('snappy').decompressSync(SNAPPY_BOMB), /far more/);
  // After the header: zstd, and an unpacked size of 100.
  const event = Buffer.concat([Buffer.alloc(19), Buffer.of(2, 1, 0, 3, 1, 100, 0), ZSTD_BOMB]);
  assert.throws(() => [...new Payload().events(event, true)], { kind: 'corrupt', message: /far more/ });
  const { lake } = await openLake();
  await assert.rejects(lake.load(`${scratchFolder({ 'a.csv.zst': ZSTD_BOMB })}/a.csv.zst`, 't'), /a\.csv\.zst.* 2 GB/);
});
