import assert from 'node:assert/strict';
import { readdirSync, rmSync } from 'node:fs';
import { test } from 'node:test';
import { recordedRows } from '../support/lake.ts';
import { openStreamingLake } from '../support/streaming-lake.ts';

const UNCACHED = "/*+ OPTIONS('lookup.cache-max-memory-size' = '1 b') */";
const PROBES = 'CREATE TABLE probes (round INT, id BIGINT, town STRING, arrived AS PROCTIME())';

for (const [kind, key] of [
  ['a primary key', ', PRIMARY KEY (id) NOT ENFORCED'],
  ['no key', ''],
]) {
  test(`each step meets the newest rows of a table with ${kind}, cached or not, by any columns`, async () => {
    const { lake, start, rows, eventually } = await openStreamingLake();
    await lake.query(`${PROBES}; CREATE TABLE met (round INT, way INT, id BIGINT, name STRING);
      CREATE TABLE people (id INT, name STRING, town STRING${key}) WITH ('bucket' = '3', 'bucket-key' = 'id')`);
    const conditions = [
      'p.id = d.id',
      "d.town = p.town AND d.name <> 'bo'",
      'p.id + 1 = d.id AND p.town = d.town',
      'p.id > d.id',
    ];
    const joins = conditions.flatMap((on) =>
      ['', UNCACHED].map((hint) => `LEFT JOIN people ${hint} FOR SYSTEM_TIME AS OF p.arrived AS d ON ${on}`),
    );
    const query = joins
      .map((join, way) => `SELECT p.round, ${way}, p.id, d.name FROM probes p ${join}`)
      .join(' UNION ALL ');
    await start(`INSERT INTO met ${query}`);
    const changes = [
      'SELECT 1',
      "INSERT INTO people VALUES (1, 'ada', 'oban'), (2, 'bo', 'oban'), (3, 'cy', 'wick')",
      "INSERT INTO people VALUES (1, 'al', 'wick'), (4, 'di', NULL); ALTER TABLE people ADD age INT FIRST",
      "INSERT INTO people VALUES (30, 2, 'bea', 'oban')",
      "INSERT INTO people VALUES (31, 3, 'cyd', 'oban'); DELETE FROM people WHERE id = 1",
      "INSERT OVERWRITE people VALUES (40, 2, 'ed', 'wick')",
    ];
    for (const [round, change] of changes.entries()) {
      await lake.query(`${change}; INSERT INTO probes VALUES (${round}, 1, 'oban'), (${round}, 2, 'wick'), (${round}, 2, 'wick'),
        (${round}, 4294967297, 'mull'), (${round}, NULL, NULL)`);
      await eventually(
        `SELECT * FROM met WHERE round = ${round}`,
        await rows(`SELECT * FROM (${query}) WHERE round = ${round}`),
      );
    }
  });
}

test('a table that is not cached is read only in the buckets that are probed', async () => {
  const { lake, streaming, warehouse } = await openStreamingLake();
  await lake.query(`${PROBES}; INSERT INTO probes VALUES (0, 5, 'a'), (0, 1, 'b'), (0, 9, 'c');
    CREATE TABLE people (id BIGINT PRIMARY KEY NOT ENFORCED, name STRING) WITH ('bucket' = '4', 'bucket-function.type' = 'mod');
    INSERT INTO people VALUES (0, 'a'), (1, 'b'), (2, 'c'), (3, 'd'), (4, 'e'), (5, 'f'), (6, 'g'), (7, 'h')`);
  const folder = `${warehouse}/default.db/people`;
  for (const name of readdirSync(folder))
    if (/^bucket-[^1]/.test(name)) rmSync(`${folder}/${name}`, { recursive: true });
  const query = `SELECT /*+ LOOKUP('table' = 'd', 'shuffle' = 'true') */ d.name
    FROM probes p JOIN people ${UNCACHED} FOR SYSTEM_TIME AS OF p.arrived d ON p.id = d.id`;
  assert.deepEqual(await recordedRows(streaming, query), ['+I ["f"]', '+I ["b"]']);
});

test('max_pt() moves to a newer partition at its refresh interval, and holds in batch mode too', async () => {
  const { lake, start, rows, eventually } = await openStreamingLake();
  await lake.query(`${PROBES}; CREATE TABLE met (round INT, way STRING, day INT);
    CREATE TABLE rates (day INT, id BIGINT) PARTITIONED BY (day); INSERT INTO rates VALUES (9, 1), (10, 1)`);
  const query = (interval) => `SELECT p.round, '${interval}', d.day FROM probes p
    JOIN rates /*+ OPTIONS('lookup.dynamic-partition' = 'max_pt()', 'lookup.dynamic-partition.refresh-interval' = '${interval}') */
    FOR SYSTEM_TIME AS OF p.arrived d ON p.id = d.id`;
  await start(`INSERT INTO met ${query('1 h')} UNION ALL ${query('0 s')}`);
  await lake.query("INSERT INTO probes VALUES (0, 1, '')");
  await eventually('SELECT * FROM met', ['[0,"0 s",10]', '[0,"1 h",10]']);
  await lake.query("INSERT INTO rates VALUES (11, 1); INSERT INTO probes VALUES (1, 1, '')");
  await eventually('SELECT * FROM met WHERE round = 1', ['[1,"0 s",11]', '[1,"1 h",10]']);
  assert.deepEqual(await rows(query('1 h')), ['[0,"1 h",11]', '[1,"1 h",11]']);
});

test('an update takes back the row that its lookup gave, though the table has changed since', async () => {
  const { lake, catchUp, rows } = await openStreamingLake();
  await lake.query(`CREATE TABLE orders (id INT PRIMARY KEY NOT ENFORCED, shop INT, pence INT, arrived AS PROCTIME());
    CREATE TABLE shops (id INT PRIMARY KEY NOT ENFORCED, town STRING); CREATE TABLE towns (town STRING PRIMARY KEY NOT ENFORCED, pence INT);
    INSERT INTO shops VALUES (1, 'oban'); INSERT INTO orders VALUES (1, 1, 10), (2, 1, 5)`);
  const insert = `INSERT INTO towns SELECT town, SUM(pence) FROM orders o
    JOIN shops FOR SYSTEM_TIME AS OF o.arrived s ON o.shop = s.id GROUP BY town`;
  await catchUp(insert);
  await lake.query("INSERT INTO shops VALUES (1, 'wick'); INSERT INTO orders VALUES (1, 1, 11)");
  await catchUp(insert);
  assert.deepEqual(await rows('SELECT * FROM towns'), ['["oban",5]', '["wick",11]']);
});

test('hints are checked, and a retry waits for the row without holding up a stop', async () => {
  const { lake, streaming, start, eventually, rows } = await openStreamingLake();
  await lake.query(`${PROBES}; CREATE TABLE people (id BIGINT, name STRING); CREATE TABLE met (name STRING);
    INSERT INTO probes VALUES (0, 1, '')`);
  const insert = (hint) => `INSERT INTO met SELECT /*+ ${hint} */ d.name FROM probes p
    LEFT JOIN people FOR SYSTEM_TIME AS OF p.arrived d ON p.id = d.id`;
  for (const [hint, message] of [
    ["LOOKUP('shuffle' = 'true')", /needs the option 'table'/],
    ["LOOKUP('table' = 'peple')", /did you mean 'people'/],
    ["LOOKUP('table' = 'd', 'shufle' = 'true')", /did you mean 'shuffle'/],
    ["LOOKUP('table' = 'd', 'max-attempts' = '3')", /needs all of/],
    ['REPLICATED_SHUFFLE_HASH(e)', /names 'e'/],
  ])
    await assert.rejects(streaming.query(insert(hint)), { kind: 'invalid', message });

  const retrying = insert(`SHUFFLE_HASH(d), LOOKUP('table' = 'people', 'retry-predicate' = 'lookup_miss',
    'retry-strategy' = 'fixed_delay', 'fixed-delay' = '20 ms', 'max-attempts' = '100000')`);
  const job = await start(retrying);
  await lake.query('SELECT COUNT(*) FROM people');
  await job.stop();
  assert.deepEqual([job.status.state, await rows('SELECT * FROM met')], ['stopped', []]);
  await start(retrying);
  await lake.query("INSERT INTO people VALUES (1, 'ada')");
  await eventually('SELECT * FROM met', ['["ada"]']);
});
