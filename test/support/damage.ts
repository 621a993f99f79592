import assert from 'node:assert/strict';
import fc from 'fast-check';

const FUZZ_SEED = Number(process.env.FUZZ_SEED ?? 1);
const FUZZ_SCALE = Number(process.env.FUZZ_SCALE ?? 1);

/** The longest varints and fixed-width lengths, and the starts of other JSON values. */
const LOUD = ['ffffffff0f', 'feffffffffff7f', 'ffffff7f', '00000080', '00', '5b', '7b', '22', '2d'].map((hex) =>
  Buffer.from(hex, 'hex'),
);

/** Copies of the bytes with a few places overwritten, inserted or left out, or with the end cut off. */
export function damagedCopies(bytes, count) {
  const patch = fc.oneof(fc.uint8Array({ minLength: 1, maxLength: 1 }), fc.constantFrom(...LOUD));
  const edit = fc.tuple(fc.nat(bytes.length - 1), patch, fc.constantFrom('over', 'over', 'over', 'in', 'out', 'cut'));
  const samples = fc.sample(fc.noBias(fc.array(edit, { minLength: 1, maxLength: 3 })), {
    seed: FUZZ_SEED,
    numRuns: count * FUZZ_SCALE,
  });
  return samples.map((edits) =>
    edits.reduce((copy, [at, patch, how]) => {
      const after = { over: at + patch.length, in: at, out: at + patch.length, cut: copy.length }[how];
      return Buffer.concat([
        copy.subarray(0, at),
        ...(how === 'over' || how === 'in' ? [patch] : []),
        copy.subarray(after),
      ]);
    }, bytes),
  );
}

/** Copies of a JSON text in which one value, at any depth, is NULL or of another type. */
export function* mistypedCopies(text) {
  const others = ['null', '-1', '"x"', '[null]', '{}'];
  let values = 0;
  JSON.stringify(JSON.parse(text), (_, value) => {
    values++;
    return value;
  });
  for (let target = 0; target < values; target++) {
    for (const other of others) {
      let at = 0;
      const replacer = (_, value) => (at++ === target ? JSON.parse(other) : value);
      yield Buffer.from(JSON.stringify(JSON.parse(text), replacer));
    }
  }
  yield Buffer.from('['.repeat(200_000));
  yield Buffer.from(`${'{"a":'.repeat(50_000)}1${'}'.repeat(50_000)}`);
}

/** `use` must succeed, or throw an error of Lochan's that `isClear` accepts. It must do the latter at least once. */
export async function assertReadOrRefused(copies, use, isClear) {
  const unclear = new Map();
  let refused = 0;
  for (const copy of copies) {
    try {
      await use(copy);
    } catch (error) {
      refused++;
      if (error.name === 'LochanError' && error.kind !== 'internal' && isClear(error)) continue;
      unclear.set(`${error.kind ?? error.name}: ${error.message.slice(0, 200)}`, copy);
    }
  }
  assert.deepEqual([...unclear.keys()], []);
  assert.ok(refused > 0, 'no damage was noticed');
}

export const names = (path) => (error) => error.message.includes(path);
