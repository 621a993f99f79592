import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { DiskCache } from '../../src/storage/cache/disk-cache.ts';
import { scratchFolder } from '../support/folders.ts';
import { BUCKET, Objects } from '../support/object-store.ts';

const SIZE = 300_000;
const CONTENT = randomBytes(SIZE);

async function setUp(limit, before = undefined) {
  const [objects, folder] = [new Objects(), scratchFolder()];
  for (const name of 'abcd') await objects.store().write([{ path: `${BUCKET}/${name}`, bytes: CONTENT }]);
  const store = objects.store(before, new DiskCache(folder, limit));
  const open = (name, signal = new AbortController().signal) => {
    const cleanups = [];
    const copy = store.localCopy(`${BUCKET}/${name}`, SIZE, { signal, defer: (cleanup) => cleanups.push(cleanup) });
    return { ...copy, end: () => cleanups[0]() };
  };
  return {
    open,
    store,
    held: () =>
      readdirSync(folder)
        .map((name) => name.at(-1))
        .sort()
        .join(''),
  };
}

test('overlapping fetches each get their bytes, and no byte is downloaded twice', async () => {
  const range = fc
    .tuple(fc.nat(SIZE), fc.nat(40_000))
    .map(([offset, length]) => ({ offset, length: Math.min(length, SIZE - offset) }));
  const property = fc.asyncProperty(
    fc.scheduler(),
    fc.array(fc.array(range, { maxLength: 5 }), { maxLength: 6 }),
    async (order, fetches) => {
      const downloads = new Uint8Array(SIZE);
      const { open } = await setUp(10 * SIZE, (_, __, { offset, length }) => {
        for (let i = offset; i < offset + length; i++) downloads[i]++;
        return order.schedule(Promise.resolve());
      });
      const copy = open('a');
      const checks = fetches.map(async (ranges) => {
        await copy.fetch(ranges);
        for (const { offset, length } of ranges.filter(({ length }) => length > 0))
          assert.ok(
            readFileSync(copy.path)
              .subarray(offset, offset + length)
              .equals(CONTENT.subarray(offset, offset + length)),
          );
      });
      await order.waitFor(Promise.all(checks));
      await order.waitIdle();
      assert.ok(!downloads.includes(2));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('past its limit the cache drops what has been idle longest, and never a file in use', async () => {
  const { open, held } = await setUp(2.5 * SIZE);
  const [a, b, c, d] = [...'abcd'].map((name) => open(name));
  for (const copy of [a, b, c, d]) await copy.fetch([{ offset: 0, length: SIZE }]);
  assert.equal(held(), 'abcd');
  for (const copy of [c, a, d, b]) copy.end();
  assert.equal(held(), 'bd');
});

test('a failed download is tried again, and one reader can be cancelled without the other', async () => {
  let [calls, arrive] = [0, () => undefined];
  const { open } = await setUp(SIZE, () =>
    calls++ === 0
      ? Promise.reject(new Error('down'))
      : new Promise((done) => {
          arrive = done;
        }),
  );
  const cancel = new AbortController();
  const [impatient, patient, ranges] = [open('a', cancel.signal), open('a'), [{ offset: 5, length: 10 }]];
  await assert.rejects(patient.fetch(ranges), /down/);
  const [first, second] = [impatient.fetch(ranges), patient.fetch(ranges)];
  cancel.abort(new Error('enough'));
  await assert.rejects(first, /enough/);
  impatient.end();
  await new Promise(setImmediate);
  arrive();
  await second;
  assert.deepEqual([readFileSync(patient.path).subarray(5, 15), calls], [CONTENT.subarray(5, 15), 2]);
});

test('a remote store does not follow a path to another bucket or to the local disk', async () => {
  const { store } = await setUp(SIZE);
  for (const path of ['/etc/hostname', 's3://bucket2/a', 'oss://bucket/a'])
    await assert.rejects(store.read(path), /lies outside s3:\/\/bucket/);
});
