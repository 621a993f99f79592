import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { LochanError } from '../../src/index.ts';
import { routeMatcher, tableMatcher } from '../../src/ingest/table-pattern.ts';
import { digestOf } from '../../src/ingest/transform/transform.ts';
import { pipelineOf } from '../../src/library/jobs.ts';
import { openLake } from '../support/lake.ts';

const { lake, warehouse } = await openLake();
const BASE = String.raw`source:
  type: mysql
  hostname: 127.0.0.1
  username: reader
  password: hunter2!
  tables: shop.\.*
sink:
  type: paimon
`;
const read = (text: string, variables = {}) => pipelineOf(lake.session, text, { variables });
const table = (label: string) => ({ database: label.split('.')[0], name: label.split('.')[1] });

test('patterns follow Flink CDC', () => {
  const matches = tableMatcher(String.raw`adb.\.*, bdb.user_[0-9]{1,2}, (app|web).order_\.+`);
  const labels = ['adb.x', 'ADB.X', 'adbx.y', 'bdb.user_12', 'bdb.user_123', 'web.order_1', 'web.order_'];
  assert.deepEqual(
    labels.filter((label) => matches(table(label))),
    ['adb.x', 'ADB.X', 'bdb.user_12', 'web.order_1'],
  );
  const { match } = routeMatcher(String.raw`db_(\.*).(\.*)_tbl`);
  assert.deepEqual(match(table('db_foo.bar_tbl')), ['db_foo.bar_tbl', 'foo', 'bar']);
  assert.equal(match(table('db_foo.bar_tbl2')), undefined);
  assert.ok(routeMatcher(String.raw`mydb\.*`).match(table('mydb_1.t')));
});

test('values stay text, and references stay values', async () => {
  await lake.secrets.set('db.password', 'a: b\n#${c}');
  const text = BASE.replace('hunter2!', '${secret_values.db.password}')
    .replace('reader', '0123')
    .replace('127.0.0.1', '${host}');
  const filtered = `${text}transform:\n  - source-table: shop.t\n    filter: name = '\${name}'\n`;
  const pipeline = await read(filtered, { host: 'x\n  port: 1', name: "' OR TRUE --" });
  assert.deepEqual(pipeline.origin.options, { hostname: 'x\n  port: 1', username: '0123', password: 'a: b\n#${c}' });
  assert.equal(pipeline.destinations(table('shop.t'))[0].transform.filter.operands[1].value, "' OR TRUE --");
});

test('routes, anchors, a saved catalog and the settings of Flink are read', async () => {
  await lake.query(
    `CREATE CATALOG saved WITH ('type' = 'paimon', 'warehouse' = '${warehouse}/saved', 'table-default.bucket' = '3')`,
  );
  const text = String.raw`${BASE}  using.built-in-catalog: saved
  catalog.properties.table-default.bucket: 5
route:
  - &all { source-table: 'shop.\.*', sink-table: 'ods.raw_<>', replace-symbol: <> }
  - <<: *all
    sink-table: copy.<>
pipeline:
  name: My Job
  execution.checkpointing.interval: 3 s
  restart-strategy.type: none
  flink-conf: { a: b }
`;
  const sinks = async (yaml: string) => (await read(yaml)).destinations(table('shop.t$1')).map((each) => each.table);
  assert.deepEqual(await sinks(text), [table('ods.raw_t$1'), table('copy.t$1')]);
  assert.deepEqual(await sinks(`${text}  route-mode: first_match`), [table('ods.raw_t$1')]);
  const { folder, intervalMillis, catalog } = await read(text);
  assert.match(folder, /\/saved\/\.jobs\/my-job~/);
  assert.equal(intervalMillis, 3000);
  assert.equal((await catalog()).options['table-default.bucket'], '5');
});

const rule = (lines: string) => `${BASE}transform:\n  - source-table: shop.t\n    ${lines}`;

test("a transform's digest, which checkpoints hold, stays the same", async () => {
  const lines = "projection: \\*, CAST(a AS INT) + 1 AS b, UPPER(c) AS d\n    filter: a IN (1, 2) AND c LIKE 'x%'";
  const [{ transform }] = (await read(rule(lines))).destinations(table('shop.t'));
  assert.equal(digestOf(transform), '0c8ceb67be6a4f74');
});

const MISTAKES: [yaml: string, line: number, message: RegExp][] = [
  ['', 1, /needs a 'source' block/],
  [BASE.replace('sink:', 'sinks:'), 7, /no key 'sinks'; did you mean 'sink'/],
  [BASE.replace('tables:', 'tabels:'), 6, /did you mean 'tables'/],
  [BASE.replace('type: mysql', 'type: postgres'), 2, /source of the type 'postgres' is not supported/],
  [BASE.replace('type: paimon', 'type: doris\n  fenodes: x'), 8, /sink of the type 'doris' is not supported/],
  [BASE.replace('\\.*', '*'), 6, /shop\.\\\.\* is every table/],
  [BASE.replace('shop.\\.*', '"shop.\\.*"'), 6, /single quotes/],
  [BASE.replace('\\.*', '(a'), 6, /not a valid pattern/],
  [BASE.replace('hunter2!', '*hunter2'), 5, /alias/],
  [BASE.replace('hunter2!', '!hunter2'), 5, /tag/],
  [BASE.replace('hunter2!', '&hunter2'), 5, /anchor/],
  [BASE.replace('hunter2!', '“hunter2”'), 5, /straight quotes/],
  [BASE.replace('  username', '\u00a0\u00a0username'), 4, /no-break/],
  [`\`\`\`yaml\n${BASE}\`\`\`\n`, 1, /Markdown/],
  [`${BASE}pipeline:\n  local-time-zone: Mars\n---\n`, 10, /Mars/],
  [BASE.replace('hunter2!', '@hunter2'), 5, /single quotes/],
  [BASE.replace('password: ', 'password:'), 5, /YAML|colon/],
  [BASE.replace('hunter2!', '${secret_values.none}'), 5, /lochan secret set none/],
  [BASE.replace('reader', '${who}'), 4, /'who'.*--var/],
  [BASE.replace('  username', '\tusername'), 4, /spaces, not tabs/],
  [BASE.replace('  username', '  port: many\n  username'), 4, /'port' must be/],
  [`${BASE}  type: paimon`, 9, /given twice/],
  [`${BASE}  table.propertie.bucket: 1`, 9, /did you mean 'table.properties.bucket'/],
  [`${BASE}  table.properties.bukcet: 1`, 9, /did you mean 'bucket'/],
  [`${BASE}  table.properties:\n    bucket: 1`, 9, /with dots/],
  [`${BASE}  catalog.properties.warehose: x`, 9, /did you mean 'warehouse'/],
  [`${BASE}  catalog.properties.metastore: hive`, 9, /metastore 'hive' is not supported/],
  [`${BASE}  using.built-in-catalog: lakes`, 9, /did you mean 'lake'/],
  [`${BASE}  partition.key: shop.t`, 9, /database.table:column/],
  [`${BASE}  exclude.schema.changes:\n    - drop\n    - add.colum`, 11, /did you mean 'add.column'/],
  [`${BASE}pipeline:\n  schema.change.behavior: evolv`, 10, /did you mean 'EVOLVE'/],
  [`${BASE}pipeline:\n  execution.checkpointing.intervall: 1 s`, 10, /did you mean/],
  [`${BASE}pipeline:\n  local-time-zone: Mars`, 10, /Mars/],
  [`${BASE}pipeline:\n  user-defined-function:\n    - name: f`, 10, /Java or Python.*not supported/],
  [`${BASE}route:\n  source-table: a.b`, 9, /begins with '- '/],
  [`${BASE}route:\n  - source-table: a.b`, 10, /needs the key 'sink-table'/],
  [`${BASE}route:\n  - source-table: a.b\n    sink-table: x.<>`, 11, /add 'replace-symbol: <>'/],
  [`${BASE}route:\n  - source-table: a.b\n    sink-table: x.$1`, 11, /no group 1/],
  [`${BASE}route:\n  - source-table: a.b\n    sink-table: x./tmp`, 11, /slash/],
  [rule('projection: *, a'), 11, /\\\*/],
  [rule('projection: |\n      a,\n      b +'), 13, /expected/],
  [rule('projection: a FROM t'), 11, /list of columns/],
  [rule('filter: a = 1; DROP TABLE t'), 11, /expected the end/],
  [rule('table-options: sequence.field=a,b'), 11, /table-options.delimiter/],
  [`${BASE}---\n${BASE}`, 9, /one pipeline/],
  [`${BASE}#${'x'.repeat(2 ** 20)}`, 1, /at most/],
];

test('a mistake is named with its line, and never shows the password', async () => {
  for (const [yaml, line, message] of MISTAKES) {
    const error = await read(yaml).then(
      () => assert.fail(`accepted: ${message}`),
      (failure) => failure,
    );
    assert.match(error.message, message);
    assert.equal(error.position?.line, line, error.message);
    assert.doesNotMatch(error.message, /hunter2/);
  }
});

test('damaged text is read or refused, and nothing else', async () => {
  const sample = `${rule('projection: \\*, a AS b')}\nroute:\n  - &r { source-table: a.b, sink-table: c.d }\n  - *r\n`;
  const pieces = fc.constantFrom(...'\n\t :-[]{}&*!|>\'"#?,\\', '<<: *r\n', '${', '  ', '__proto__: a\n');
  const edits = fc.array(fc.tuple(fc.nat(sample.length), fc.nat(4), pieces), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(edits, async (list) => {
    const text = list.reduce((all, [at, cut, piece]) => all.slice(0, at) + piece + all.slice(at + cut), sample);
    await read(text).catch((error) => assert.ok(error instanceof LochanError && error.position, error));
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
  await assert.rejects(read(`source: ${'['.repeat(100_000)}`), LochanError);
});
