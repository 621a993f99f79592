// Whether a lake is what MySQL and the schema-change behaviour say that it should be.
import assert from 'node:assert/strict';
import { plain } from '../../model/model.ts';

const linesOf = (rows) => rows.map((row) => JSON.stringify(Object.values(row).map(plain))).sort();

function assertSameLines(actual, expected, what) {
  const counts = new Map();
  for (const line of actual) counts.set(line, (counts.get(line) ?? 0) + 1);
  for (const line of expected) counts.set(line, (counts.get(line) ?? 0) - 1);
  const wrong = [...counts].filter(([, surplus]) => surplus !== 0);
  assert.deepEqual(
    wrong.slice(0, 10),
    [],
    `${what}: ${wrong.length} rows are off, such as ${wrong.slice(0, 10).join('; ')}`,
  );
}

export async function judge(lake, mysql, items, isLenient) {
  const same = async (inLake, inMysql = inLake) =>
    assertSameLines(linesOf(await lake.query(inLake)), linesOf(await mysql.query(inMysql)), inLake);
  for (const table of ['accounts', 'events', 'tags', ...items.extras]) await same(`SELECT * FROM shop.${table}`);
  await same(
    'SELECT * FROM shop.shards',
    'SELECT * FROM (TABLE shop.shard_0 UNION ALL TABLE shop.shard_1) AS shards WHERE units % 5 > 0',
  );
  await same(
    'SELECT * FROM shop.payments WHERE n <> 0 OR amount <> 0',
    'SELECT payer, CAST(SUM(amount) AS SIGNED), COUNT(*) FROM shop.payments GROUP BY payer',
  );
  await judgeChangelog(lake, mysql);
  await judgeItems(lake, mysql, items, isLenient);
  const names = (await lake.query('SHOW TABLES FROM shop')).flatMap(Object.values);
  assert.deepEqual(
    names.filter((name) => !isLenient || !name.startsWith('extra_') || items.extras.has(name)).sort(),
    ['accounts', 'events', 'items', 'payments', 'shards', 'tags', ...items.extras].sort(),
  );
}

/** Each change comes once, and once all accounts are there, no snapshot shows half of a transfer. */
async function judgeChangelog(lake, mysql) {
  const expected = await mysql.query('SELECT * FROM shop.accounts');
  const balances = new Map();
  const table = await lake.table('shop.accounts');
  const changes = await table.changes({ from: { snapshot: 1 }, follow: false, stored: true }).toArray();
  for (const [i, { kind, row, snapshot }] of changes.entries()) {
    const takesBack = kind.startsWith('-');
    assert.equal(
      balances.get(row.id),
      takesBack ? row.balance : undefined,
      `${kind} of ${row.id} in snapshot ${snapshot}`,
    );
    if (takesBack) balances.delete(row.id);
    else balances.set(row.id, row.balance);
    if (changes[i + 1]?.snapshot === snapshot || balances.size < expected.length) continue;
    const total = [...balances.values()].reduce((sum, balance) => sum + balance);
    assert.equal(total, 0, `snapshot ${snapshot} holds a part of a transaction`);
  }
  assertSameLines(linesOf([...balances]), linesOf(expected), 'the changelog');
}

async function judgeItems(lake, mysql, { since, until, filledUnseen, truncated }, isLenient) {
  const [source, fields] = await mysql
    .connect()
    .then((connection) => connection.query('TABLE shop.items').finally(() => connection.end()));
  const names = (await lake.query('DESCRIBE shop.items')).map(({ name }) => name);
  const present = fields.map(({ name }) => name);
  if (isLenient) assert.deepEqual(names.filter((name) => !until.has(name)).sort(), present.toSorted());
  else assert.deepEqual(names, present);

  const stored = new Map((await lake.query('SELECT * FROM shop.items')).map((row) => [row.id, row]));
  for (const row of source) {
    const held = stored.get(row.id);
    assert.ok(stored.delete(row.id), `item ${row.id} is missing`);
    for (const name of names) {
      const value = plain(held[name]);
      const isOlder = row.epoch < since.get(name) && (isLenient || filledUnseen.has(name));
      if (row.epoch < until.get(name) || (isOlder && value === null)) continue;
      assert.equal(value, row[name] ?? null, `${name} of item ${row.id}`);
    }
  }
  const left = [...stored.values()].filter(({ epoch }) => !isLenient || epoch >= truncated);
  assert.deepEqual(left, []);
}
