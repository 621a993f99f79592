// Only a bundle decodes on worker threads, so these tests run one.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { build } from 'esbuild';
import { bundleAside } from '../../scripts/bundle.ts';
import { numbers } from '../../scripts/statements.ts';
import { projectPath, scratchFolder } from '../support/folders.ts';

const ROWS = 150_000;
const warehouse = scratchFolder();
let threads = 0;
process.on('worker', () => threads++);

const folder = scratchFolder();
await bundleAside({ index: 'src/index.ts' }, folder);
const { connect } = await import(join(folder, 'index.js'));
const lake = await connect({ warehouse, home: scratchFolder(), threads: 2 });
await lake.query(numbers('numbers', ROWS));
after(() => lake.close());

test('a worker loads no engine, whichever decoder it runs', async () => {
  const { metafile } = await build({
    absWorkingDir: projectPath(),
    entryPoints: ['src/files/decode-worker.ts'],
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    metafile: true,
    write: false,
  });
  const reached = new Set(Object.keys(metafile.inputs).filter((path) => /\/(decode-worker|decoder)\.ts$/.test(path)));
  for (const path of reached) {
    const imports = metafile.inputs[path]?.imports ?? [];
    for (const { path, kind } of imports) if (kind !== 'dynamic-import') reached.add(path);
  }
  assert.ok(reached.has('src/files/orc/read/stripe.ts'));
  assert.deepEqual(
    [...reached].filter((path) => /duckdb|engine\/native/.test(path)),
    [],
  );
});

for (const format of ['avro', 'mosaic', 'orc']) {
  test(`large and small ${format} files are read in order, and damage names its file`, async () => {
    const table = `${format}_notes`;
    await lake.query(`CREATE TABLE ${table} (id BIGINT, note STRING) WITH ('file.format' = '${format}')`);
    for (const [commit, count] of [5, ROWS, 5, ROWS].entries()) {
      await lake.query(
        `INSERT INTO ${table} SELECT n + ${commit * ROWS}, SHA256(CAST(n AS STRING)) FROM numbers WHERE n < ${count}`,
      );
    }
    const whole = `SELECT id FROM ${table} WHERE note = SHA256(CAST(MOD(id, ${ROWS}) AS STRING))`;
    const ids = (await lake.query(whole)).map(({ id }) => id);
    assert.equal(ids.length, 2 * ROWS + 10);
    assert.ok(ids.every((id, i) => i === 0 || id > ids[i - 1]));
    assert.ok(threads > 0);

    const bucket = join(warehouse, 'default.db', table, 'bucket-0');
    const path = readdirSync(bucket)
      .map((name) => join(bucket, name))
      .find((file) => readFileSync(file).length > 2 ** 21);
    const bytes = readFileSync(path);
    // The start of a zstd frame in the middle of the file.
    bytes[bytes.indexOf(Buffer.from('28b52ffd', 'hex'), bytes.length >> 2)] ^= 0xff;
    writeFileSync(path, bytes);
    await assert.rejects(lake.query(whole), (error) => error.kind === 'corrupt' && error.message.includes(path));
  });
}
