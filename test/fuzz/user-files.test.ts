// Files and messages that others wrote: whatever the bytes, the answer is rows or an error that names the file.
import { readFileSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { compressBlock } from '../../src/format/avro-codecs.ts';
import { assertReadOrRefused, damagedCopies, names } from '../support/damage.ts';
import { projectPath, scratchFolder } from '../support/folders.ts';
import { openLake } from '../support/lake.ts';

const { lake } = await openLake();
const folder = scratchFolder();
let files = 0;

const ROW = '{"id":1,"name":"é \\"x\\"","at":"2024-02-29 12:00:00","tags":[1.5,null]}';
const CSV = '1,"é ""x""",2024-02-29 12:00:00,1.5;2\n2,,2024-03-01 00:00:00,\n';
const NESTED = [
  `{"tags":${'['.repeat(100_000)}`,
  `{"tags":${'['.repeat(20_000)}${']'.repeat(20_000)}}`,
  `${'{"a":'.repeat(20_000)}1${'}'.repeat(20_000)}`,
].map((text) => Buffer.from(text));
const parquet = readFileSync(projectPath('test/files/fixtures/nan-outside-bounds.parquet'));

function fuzz(suffix, copies, use) {
  let path = '';
  const attempt = (bytes) => {
    path = `${folder}/file${files++}.${suffix}`;
    writeFileSync(path, bytes);
    return use(path);
  };
  return assertReadOrRefused(copies, attempt, (error) => names(path)(error));
}

const FORMATS = {
  csv: CSV,
  json: `${ROW}\n${ROW}\n`,
  'debezium-json': `{"op":"c","after":${ROW}}\n{"op":"u","before":${ROW},"after":${ROW}}\n`,
  'canal-json': `{"type":"INSERT","data":[${ROW}]}\n{"type":"UPDATE","data":[${ROW}],"old":[{"id":1}]}\n`,
};

for (const [format, text] of Object.entries(FORMATS)) {
  test(`damaged ${format} is read or refused`, () =>
    fuzz('txt', [...damagedCopies(Buffer.from(text), 25), ...NESTED], (path) =>
      lake.query(`CREATE TEMPORARY TABLE f${files} (id INT, name STRING, \`at\` TIMESTAMP(0), tags ARRAY<DOUBLE>)
        WITH ('connector' = 'filesystem', 'path' = '${path}', 'format' = '${format}'); SELECT * FROM f${files}`),
    ));
}

const LOADED = {
  csv: Buffer.from(`id,name,at,tags\n${CSV}`),
  json: Buffer.from(`[${ROW},\n${ROW}]`),
  'csv.gz': gzipSync(`id,name,at,tags\n${CSV}`),
  'jsonl.zst': compressBlock(Buffer.from(FORMATS.json)),
  parquet,
};

for (const [suffix, bytes] of Object.entries(LOADED)) {
  test(`a damaged ${suffix} file is loaded or refused`, () =>
    fuzz(
      suffix,
      [...damagedCopies(bytes, suffix === 'parquet' ? 60 : 20), ...(suffix === 'json' ? NESTED : [])],
      (path) => lake.load(path, `t${files}`),
    ));
}
