import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { test } from 'node:test';
import { crc32, deflateRawSync } from 'node:zlib';
import avsc from 'avsc';
import fc from 'fast-check';
import { compressSync } from 'snappy';
import { decodeContainer, encodeContainer } from '../../src/format/avro.ts';
import { decodeDeletionVector, encodeDeletionVectors } from '../../src/format/deletion-vector.ts';
import { decodeHashIndex, encodeHashIndex } from '../../src/format/hash-index.ts';
import { decodeIndexManifest, encodeIndexManifest } from '../../src/format/index-manifest-codec.ts';
import {
  decodeManifest,
  decodeManifestList,
  encodeManifest,
  encodeManifestList,
} from '../../src/format/manifest-codec.ts';
import { decodeSchema, encodeSchema } from '../../src/format/schema.ts';
import { decodeSnapshot, decodeTag, encodeSnapshot, encodeTag } from '../../src/format/snapshot.ts';
import { avroFile } from '../support/avro.ts';
import { projectPath } from '../support/folders.ts';
import { filesBelow } from '../support/metadata.ts';

const golden = filesBelow(projectPath('test/golden/warehouse'));
const first = (pattern) => readFileSync(golden.find((path) => pattern.test(path)));

const CODECS = [
  [/^schema-/, decodeSchema, encodeSchema],
  [/^snapshot-/, decodeSnapshot, encodeSnapshot],
  [/^tag-/, decodeTag, encodeTag],
  [/^manifest-list-/, decodeManifestList, encodeManifestList],
  [/^manifest-(?!list)/, decodeManifest, encodeManifest],
  [/^index-manifest-/, decodeIndexManifest, encodeIndexManifest],
];

/** Foreign values are avsc's records, and their schema becomes nullable. */
const plain = (value) =>
  JSON.stringify(value, (key, item) =>
    typeof item === 'bigint' ? `${item}` : key === 'foreign' ? item?.values : item,
  );

function assertSurvivesDamage(bytes, decode) {
  const edits = fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.nat(255)), { maxLength: 3 });
  let refused = 0;
  const property = fc.asyncProperty(edits, fc.option(fc.nat(bytes.length)), async (changes, length) => {
    const damaged = Buffer.from(bytes);
    for (const [position, byte] of changes) damaged[position] = byte;
    try {
      await decode(damaged.subarray(0, changes.length > 0 ? undefined : (length ?? 0)), '/the/file');
    } catch (error) {
      refused++;
      assert.match(`${error.kind} ${error.message}`, /^corrupt .*\/the\/file|^unsupported /s);
    }
  });
  return fc.assert(property, { seed: 1, numRuns: 200 }).then(() => assert.ok(refused > 20));
}

for (const [pattern, decode, encode] of CODECS) {
  const paths = golden.filter((path) => pattern.test(basename(path)));
  test(`${decode.name} reads every golden file, and rewriting loses nothing`, () => {
    assert.ok(paths.length > 0);
    for (const path of paths) {
      const value = decode(readFileSync(path), path);
      assert.equal(plain(decode(encode(value), path)), plain(value), path);
    }
  });
  test(`${decode.name} reports damage`, () => assertSurvivesDamage(readFileSync(paths[0]), decode));
}

test("our Avro schemas are Java's", () => {
  for (const [pattern, decode, encode] of CODECS.slice(3)) {
    const bytes = readFileSync(golden.find((path) => path.includes('/dv32/') && pattern.test(basename(path))));
    const canonical = (file) => avsc.Type.forSchema(decodeContainer(file, '').schema).schema();
    assert.deepEqual(canonical(encode(decode(bytes, ''))), canonical(bytes));
  }
});

test('64-bit numbers keep all their digits', () => {
  const snapshot = decodeSnapshot(first(/tags_expired.*tag-/), '');
  assert.match(encodeSnapshot(snapshot).toString(), /9223372036854775807.*-9223372036854775808/s);
  const [entry] = decodeManifest(first(/dv32.*manifest-(?!list)[^/]*$(?<!index-manifest[^/]*)/), '');
  const file = { ...entry.file, minSequence: -(2n ** 63n), maxSequence: 2n ** 63n - 1n };
  assert.deepEqual(decodeManifest(encodeManifest([{ ...entry, file }]), '')[0].file, file);
});

test('types that we do not know are refused by name', () => {
  const schema = first(/py_variant\/schema\/schema-0/)
    .toString()
    .replace('"VARIANT"', '"GEOMETRY"');
  assert.throws(() => decodeSchema(Buffer.from(schema), 'schema-0'), { kind: 'unsupported', message: /GEOMETRY/ });
});

test('old schemas keep the defaults of their time, and newer ones are refused', () => {
  const json = { ...JSON.parse(first(/schema-0/)), options: {} };
  const optionsOf = (version) => decodeSchema(Buffer.from(JSON.stringify({ ...json, version })), 's').options;
  assert.deepEqual([undefined, 2, 3].map(optionsOf), [
    { bucket: '1', 'file.format': 'orc' },
    { 'file.format': 'orc' },
    {},
  ]);
  assert.throws(() => optionsOf(4), /version 4 of schema s is not supported/);
});

const { schema: listSchema, records: listRecords } = decodeContainer(first(/dv32.*manifest-list-.*-1$/), '');

function listWithCodec(codec, compress) {
  const block = compress(Buffer.concat(listRecords.map((record) => avsc.Type.forSchema(listSchema).toBuffer(record))));
  return avroFile(listSchema, codec, listRecords.length, block);
}

test('manifests may use any common codec', async () => {
  const expected = decodeManifestList(encodeContainer(listSchema, listRecords), '');
  const snappy = (block) =>
    Buffer.concat([compressSync(block), Buffer.from(Uint32Array.of(crc32(block)).buffer).swap32()]);
  for (const [codec, compress] of Object.entries({ null: (block) => block, deflate: deflateRawSync, snappy })) {
    assert.deepEqual(decodeManifestList(listWithCodec(codec, compress), ''), expected);
    await assertSurvivesDamage(listWithCodec(codec, compress), decodeManifestList);
  }
  assert.throws(
    () => decodeManifestList(listWithCodec('lzo', Buffer.from), 'm'),
    /'lzo' of manifest list m is not supported/,
  );
});

test('fields of a newer Paimon survive beside entries that lack them', () => {
  const newer = { ...listSchema, fields: [...listSchema.fields, { name: '_NEW', type: 'long' }] };
  const [theirs] = decodeManifestList(encodeContainer(newer, [{ ...listRecords[0], _NEW: 7 }]), '');
  const { records } = decodeContainer(encodeManifestList([{ ...theirs, foreign: undefined }, theirs]), '');
  assert.deepEqual(
    records.map((record) => record._NEW),
    [null, 7],
  );
});

for (const bits of [32, 64]) {
  test(`${bits}-bit deletion vectors have Java's bytes`, async () => {
    const manifests = golden.filter((path) => path.includes(`/dv${bits}/manifest/index-manifest`));
    const files = manifests.flatMap((path) => decodeIndexManifest(readFileSync(path), path)).map(({ file }) => file);
    assert.ok(files.some(({ vectors }) => vectors.length > 0));
    for (const { name, vectors } of files) {
      const bytes = first(new RegExp(name));
      const deleted = await Promise.all(
        vectors.map(async (one) => [one.dataFile, await decodeDeletionVector(bytes, one, '')]),
      );
      assert.deepEqual(await encodeDeletionVectors(deleted, bits), { bytes, vectors });
    }
  });

  test(`${bits}-bit deletion vectors hold any positions, and report damage`, async () => {
    const dense = Uint32Array.from({ length: 100_000 }, (_, i) => i * 3);
    const deleted = [Uint32Array.of(2 ** 31 + 1, 5, 5), new Uint32Array(), dense].map((positions, i) => [
      `f${i}`,
      positions,
    ]);
    const { bytes, vectors } = await encodeDeletionVectors(deleted, bits);
    const decoded = await Promise.all(vectors.map((range) => decodeDeletionVector(bytes, range, '')));
    assert.deepEqual(decoded, [Uint32Array.of(5, 2 ** 31 + 1), new Uint32Array(), dense]);
    await assertSurvivesDamage(bytes, (damaged, path) => decodeDeletionVector(damaged, vectors[2], path));
  });
}

test('a hash index is big-endian ints', () => {
  const bytes = Buffer.from('00000001fffffffe', 'hex');
  assert.deepEqual(encodeHashIndex(Int32Array.of(0, 1, -2).subarray(1)), bytes);
  assert.deepEqual(decodeHashIndex(bytes, ''), Int32Array.of(1, -2));
  assert.throws(() => decodeHashIndex(bytes.subarray(1), '/index'), { kind: 'corrupt', message: /\/index/ });
});
