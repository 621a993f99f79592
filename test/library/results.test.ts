import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { printCsvLine, printObject, printValue } from '../../src/connectors/text/print-value.ts';
import { types } from '../../src/types/data-type.ts';
import { formatDecimal } from '../../src/types/decimal.ts';
import { formatDate, formatTimestamp } from '../../src/types/temporal.ts';
import { rowMaker } from '../../src/types/values.ts';
import { openLake } from '../support/lake.ts';

const { lake } = await openLake();

const text = fc.oneof(fc.string({ unit: 'binary', maxLength: 20 }), fc.string(), fc.constantFrom('', '#', 'a\r\n"\\'));
const decimal = (precision, scale) =>
  fc.bigInt(1n - 10n ** BigInt(precision), 10n ** BigInt(precision) - 1n).map((units) => formatDecimal(units, scale));
const day = fc.integer({ min: -719_528, max: 2_932_896 }).map(formatDate);
const moment = fc
  .tuple(fc.bigInt(-62_135_596_800n, 253_402_300_799n), fc.constantFrom(0n, 1n, 500_000n, 120_000n, 999_999n))
  .map(([seconds, micros]) => formatTimestamp((seconds * 1_000_000n + micros) * 1000n));
const orNull = (values) => fc.option(values, { freq: 6 });
const plain = (members) => fc.record(members, { noNullPrototype: true });
const COLUMNS = {
  tiny: ['TINYINT', fc.integer({ min: -128, max: 127 })],
  big: ['BIGINT', fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n)],
  ratio: ['DOUBLE', fc.double()],
  share: ['DECIMAL(4, 4)', decimal(4, 4)],
  fine: ['DECIMAL(18, 18)', decimal(18, 18)],
  price: ['DECIMAL(15, 2)', decimal(15, 2)],
  wide: ['DECIMAL(30, 3)', decimal(30, 3)],
  constructor: ['STRING', text],
  born: ['DATE', day],
  seen: ['TIMESTAMP(6)', moment],
  sent: ['TIMESTAMP_LTZ(6)', moment.map((local) => `${local.replace(' ', 'T')}Z`)],
  items: ['ARRAY<ROW<sku STRING, due DATE>>', fc.array(orNull(plain({ sku: orNull(text), due: orNull(day) })))],
  stock: [
    'MAP<INT, DECIMAL(9, 1)>',
    fc.array(fc.tuple(fc.nat(), orNull(decimal(9, 1)))).map((pairs) => new Map(pairs)),
  ],
};
const columns = Object.entries(COLUMNS);
const written = fc
  .sample(plain(Object.fromEntries(columns.map(([name, [, values]]) => [name, orNull(values)]))), {
    seed: 1,
    numRuns: 2500,
  })
  .map((row, id) => ({ id, ...row }));
await lake.query(`CREATE TABLE t (id INT, ${columns.map(([name, [type]]) => `\`${name}\` ${type}`)})`);
const table = await lake.table('t');
await table.write(written);

async function read(take) {
  const items = [];
  for await (const result of lake.execute('SELECT * FROM t ORDER BY id'))
    for await (const item of take(result)) items.push(item);
  return items;
}

test('objects made from vectors are those that were written, and those that datums give', async () => {
  assert.deepEqual(await read((result) => result.rows), written);
  const batches = await read((result) => result.columns());
  assert.deepEqual(
    batches.flatMap((batch) => rowMaker(table.fields)(batch.columns, batch.length)),
    written,
  );
});

test('CSV and JSON lines agree with the text that the engine writes to files', async () => {
  const printing = { separator: ' ', instantSeparator: 'T', quoteDecimals: true };
  const byEngine = (line) =>
    read(async function* (result) {
      for await (const { work, relation } of result.pieces())
        yield* (await work.rows(`SELECT ${line} FROM (${relation.sql})`, [types.string])).flat();
    });
  const values = table.fields.map((_, i) => `c${i}`);
  const cells = table.fields.map(({ type }, i) => ({ text: printValue(values[i], type, printing), type }));
  const csv = await byEngine(printCsvLine(cells, { delimiter: ',', quote: '"', nullText: '' }));
  const header = table.fields.map(({ name }) => name).join();
  assert.equal((await read((result) => result.format('csv'))).join(''), `${[header, ...csv].join('\n')}\n`);
  const lines = (await read((result) => result.format('jsonl'))).join('').slice(0, -1).split('\n');
  const parsed = (all) => all.map((line) => JSON.parse(line));
  assert.deepEqual(parsed(lines), parsed(await byEngine(printObject(values, table.fields, printing))));
});

function valueIn(arrays, row) {
  if (arrays.validity && !(arrays.validity[row >> 3] & (1 << (row & 7)))) return null;
  if (arrays.kind === 'fixed') return arrays.values[row];
  if (arrays.kind === 'row') return arrays.fields.map((field) => valueIn(field, row));
  const start = arrays.offsets[row];
  if (arrays.kind === 'bytes') return Buffer.from(arrays.bytes.subarray(start, arrays.offsets[row + 1])).toString();
  return Array.from({ length: arrays.sizes[row] }, (_, i) => valueIn(arrays.elements, start + i));
}

test('typed arrays hold every row, also after the scan has ended', async () => {
  const batches = [];
  for await (const batch of table.scan({ columns: ['id', 'tiny', 'big', 'ratio', 'constructor', 'items'] }).arrays())
    batches.push(batch);
  const rows = batches.flatMap(({ length, columns }) =>
    Array.from({ length }, (_, row) => columns.map((arrays) => valueIn(arrays, row))),
  );
  const item = (given) => given && [given.sku, given.due && Date.parse(given.due) / 86_400_000];
  assert.deepEqual(
    rows.sort((left, right) => left[0] - right[0]),
    written.map((row) => [row.id, row.tiny, row.big, row.ratio, row.constructor, row.items?.map(item) ?? null]),
  );
});

test("a column's name is only ever a property's name", async () => {
  const names = ['__proto__', '"]; throw 1; //', '\\', '\u2028', '7'];
  const [row] = await lake.query(`SELECT ${names.map((name, i) => `${i} AS \`${name}\``)}`);
  assert.deepEqual(row, Object.fromEntries(names.map((name, i) => [name, i])));
});
