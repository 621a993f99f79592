// Well-formed manifests and footers in which one number is huge or negative.
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { test } from 'node:test';
import { encodeFooter, readFooter } from '../../src/files/parquet/footer.ts';
import { footerCodec } from '../../src/files/parquet/metadata.ts';
import { decodeContainer, encodeContainer } from '../../src/format/avro.ts';
import { assertReadOrRefused } from '../support/damage.ts';
import { openLake } from '../support/lake.ts';
import { filesBelow } from '../support/metadata.ts';

const { lake, warehouse } = await openLake();
await lake.query(`
  CREATE TABLE merged (k INT PRIMARY KEY NOT ENFORCED) WITH ('bucket' = '1', 'data-file.thin-mode' = 'true');
  INSERT INTO merged VALUES (1), (2), (3); INSERT INTO merged VALUES (2);
  CREATE TABLE marked (k INT PRIMARY KEY NOT ENFORCED) WITH ('deletion-vectors.enabled' = 'true', 'bucket' = '-1');
  INSERT INTO marked VALUES (1), (2), (3); DELETE FROM marked WHERE k = 2`);

/** Changes each number of `value` in turn, and encodes it so. */
function* withWildNumbers(value, encode) {
  for (const [key, part] of Object.entries(value)) {
    if (typeof part === 'number') {
      for (const wild of [-7, 2 ** 31 - 1, 2 ** 45]) {
        value[key] = wild;
        try {
          yield encode();
        } catch (error) {
          // The field is too narrow for it.
          if (!/invalid "int"|invalid \[/.test(error.message)) throw error;
        }
      }
      value[key] = part;
    } else if (typeof part === 'object' && part && !ArrayBuffer.isView(part)) yield* withWildNumbers(part, encode);
  }
}

function wildManifests(path) {
  const { schema, records } = decodeContainer(readFileSync(path), path);
  // A file that is shorter than its snapshot says would be refused for that.
  const padded = { ...schema, doc: ' '.repeat(100) };
  return [...withWildNumbers(records, () => encodeContainer(padded, records))];
}

function wildFooters(path) {
  const [bytes, footer] = [readFileSync(path), readFooter(path, footerCodec)];
  const body = bytes.subarray(0, -8 - bytes.readUInt32LE(bytes.length - 8));
  const [group] = footer.rowGroups;
  const encode = () => Buffer.concat([body, encodeFooter(footer)]);
  const some = [footer.schema[0], footer.schema.at(-1), group.columns.at(-1)];
  const counts = [2 ** 45, -7].flatMap((rowCount) => [
    { ...footer, rowCount },
    { ...footer, rowGroups: [{ ...group, rowCount }] },
  ]);
  return [...withWildNumbers(some, encode), ...counts.map((wild) => Buffer.concat([body, encodeFooter(wild)]))];
}

let copies = 0;
for (const [kind, table, pattern, wildCopies] of [
  ['manifest', 'merged', /\/manifest-(?!list)[^/]*$/, wildManifests],
  ['manifest or index manifest', 'marked', /manifest-(?!list)[^/]*$/, wildManifests],
  ['footer', 'merged', /\.parquet$/, wildFooters],
]) {
  test(`a table whose ${kind} declares a wild number is used or refused`, async () => {
    const folder = `${warehouse}/default.db/${table}`;
    const paths = filesBelow(folder).filter((path) => pattern.test(path));
    const trials = paths.flatMap((path) => wildCopies(path).map((bytes) => [relative(folder, path), bytes]));
    const use = ([path, bytes]) => {
      const name = `copy${copies++}`;
      cpSync(folder, `${warehouse}/default.db/${name}`, { recursive: true });
      writeFileSync(`${warehouse}/default.db/${name}/${path}`, bytes);
      return lake.query(`SELECT * FROM ${name}`);
    };
    await assertReadOrRefused(trials, use, ({ message }) => /copy\d|data-.*\.parquet/.test(message));
  });
}
