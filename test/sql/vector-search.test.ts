import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertScript, openLake } from '../support/lake.ts';
import { embeddedRows, nearestIds, WITH_ROW_IDS } from '../support/vectors.ts';

const INDEX = "CALL sys.create_global_index('default.t', 'e', 'ivf-flat', options => 'ivf-flat.distance.metric=l2')";

/** Points on a line, in a table that is searched through an index or in one that is scanned. */
async function line(indexed) {
  const { lake } = await openLake();
  await lake.query(`
    CREATE TABLE t (id INT, odd BOOLEAN, e VECTOR<FLOAT, 1>) PARTITIONED BY (odd) ${indexed ? `WITH (${WITH_ROW_IDS})` : ''};
    INSERT INTO t VALUES (0, FALSE, ARRAY[0]), (1, TRUE, ARRAY[1]), (2, FALSE, ARRAY[2]), (3, TRUE, ARRAY[3]), (9, TRUE, NULL);
    CREATE TABLE q (name STRING, v ARRAY<DOUBLE>);
    INSERT INTO q VALUES ('low', ARRAY[0.25]), ('again', ARRAY[0.25]), ('high', ARRAY[2.75]), ('none', NULL);
    ${indexed ? INDEX : ''}`);
  return lake;
}

for (const indexed of [true, false]) {
  const how = indexed ? 'through an index' : 'by a scan';

  test(`a search's own WHERE chooses rows before they are ranked, and other conditions after, ${how}`, async () => {
    await assertScript(
      await line(indexed),
      `SELECT id FROM VECTOR_SEARCH('t', 'e', ARRAY[0], 2) WHERE odd;
      --: INT
      --> [1]
      --> [3]
      SELECT id FROM (SELECT * FROM VECTOR_SEARCH('t', 'e', ARRAY[0], 2)) WHERE odd;
      --: INT
      --> [1]
      SELECT id FROM VECTOR_SEARCH('default.t', 'e', ARRAY[0], 3) WHERE __paimon_search_score < 1 AND id <> 1;
      --: INT
      --> [2]
      --> [3]
      SELECT id FROM TABLE(VECTOR_SEARCH('t', 'e', (SELECT v FROM q WHERE name = 'high'), 1, MAP['scan.partitions', 'odd=false']));
      --: INT
      --> [2]
      SELECT COUNT(*) FROM VECTOR_SEARCH('t', 'e', CAST(NULL AS ARRAY<FLOAT>), 3);
      --: BIGINT
      --> [0]
      SELECT COUNT(*) FROM VECTOR_SEARCH('t', 'e', ARRAY[0], 3) WHERE id > 100;
      --: BIGINT
      --> [0]
      SELECT id FROM (VALUES (1)) AS one(n) RIGHT JOIN VECTOR_SEARCH('t', 'e', ARRAY[0], 1) ON odd;
      --: INT
      --> [0]
      CREATE VIEW near AS SELECT * FROM VECTOR_SEARCH('t', 'e', ARRAY[3], 2);
      SELECT id, e FROM near WHERE NOT odd;
      --: INT, ARRAY<FLOAT>
      --> [2,[2.0]]
      CALL sys.vector_search('default.t', 'e', '0', 1, projection => 'id,e,__paimon_search_score', \`where\` => 'id < 3', partitions => 'odd=true');
      --: STRING
      --> ["{\\"id\\":\\"1\\",\\"e\\":[\\"1.0\\"],\\"__paimon_search_score\\":\\"0.5\\"}"]`,
    );
  });

  test(`each row of another table gets its own search, ${how}`, async () => {
    await assertScript(
      await line(indexed),
      `SELECT name, id FROM q LEFT JOIN LATERAL TABLE(VECTOR_SEARCH('t', 'e', v, 1)) ON odd;
      --: STRING, INT
      --> ["again",1]
      --> ["high",3]
      --> ["low",1]
      --> ["none",null]
      SELECT name FROM q LEFT JOIN LATERAL TABLE(VECTOR_SEARCH('t', 'e', v, 1)) ON TRUE WHERE id IS NULL;
      --: STRING
      --> ["none"]
      SELECT name, total FROM q, LATERAL (SELECT SUM(id) AS total FROM VECTOR_SEARCH('t', 'e', q.v, 2)) WHERE name <> 'again';
      --: STRING, INT
      --> ["high",5]
      --> ["low",1]
      --> ["none",null]
      SELECT name FROM q WHERE EXISTS (SELECT 1 FROM VECTOR_SEARCH('t', 'e', q.v, 1) WHERE __paimon_search_score > 0.9 AND id > 1);
      --: STRING
      --> ["high"]
      SELECT name, a.id, b.id FROM q, VECTOR_SEARCH('t', 'e', v, 1) AS a, VECTOR_SEARCH('t', 'e', ARRAY[3 - a.e[1]], 1) AS b;
      --: STRING, INT, INT
      --> ["again",0,3]
      --> ["high",3,0]
      --> ["low",0,3]
      SELECT COUNT(*) FROM (SELECT ARRAY[RAND()] AS v FROM q), VECTOR_SEARCH('t', 'e', v, 2);
      --: BIGINT
      --> [8]`,
    );
  });
}

test('thousands of queries each get their own rows', async () => {
  const { lake } = await openLake();
  const [rows, queries] = [embeddedRows(100, 4), embeddedRows(2500, 4, 2)];
  await lake.query(
    `CREATE TABLE t (id INT, e VECTOR<FLOAT, 4>) WITH (${WITH_ROW_IDS}); CREATE TABLE q LIKE t; CREATE TABLE plain (id INT, e ARRAY<FLOAT>)`,
  );
  await (await lake.table('t')).write(rows);
  await (await lake.table('q')).write(queries);
  await lake.query(`${INDEX}; INSERT INTO plain SELECT * FROM t`);
  for (const name of ['t', 'plain']) {
    assert.deepEqual(
      await lake.query(`SELECT q.id AS query, r.id FROM q, VECTOR_SEARCH('${name}', 'e', q.e, 1) AS r ORDER BY 1`),
      queries.map(({ id, e }) => ({ query: id, id: nearestIds(rows, e, 1)[0] })),
    );
  }
});

test('in a stream, each row searches the table as it is when the row arrives', async () => {
  const lake = await line(true);
  await lake.query('CREATE TABLE matches (name STRING, id INT)');
  const job = `SET 'execution.runtime-mode' = 'streaming';
    INSERT INTO matches SELECT name, id FROM q, LATERAL TABLE(VECTOR_SEARCH('t', 'e', v, 1)) WHERE odd;
    RESET 'execution.runtime-mode'`;
  await lake.query(job, { once: true });
  await lake.query("INSERT INTO t VALUES (5, TRUE, ARRAY[0.5]); INSERT INTO q VALUES ('late', ARRAY[0.25])");
  await lake.query(job, { once: true });
  assert.deepEqual(
    (await lake.query('SELECT * FROM matches ORDER BY name')).map(({ name, id }) => `${name} ${id}`),
    ['again 1', 'high 3', 'late 5', 'low 1'],
  );
  await lake.query("SET 'execution.runtime-mode' = 'streaming'");
  await assert.rejects(
    lake.query("SELECT * FROM q, LATERAL (SELECT id FROM VECTOR_SEARCH('t', 'e', q.v, 1))", { once: true }),
    {
      kind: 'unsupported',
      message: /VECTOR_SEARCH for each row inside a subquery/,
    },
  );
});

test('rows of every type come back the same, however often they are asked for', async () => {
  const { lake } = await openLake();
  await lake.query(`
    CREATE TABLE t (part STRING, s STRING, d DECIMAL(30, 2), at3 TIMESTAMP(3), at9 TIMESTAMP_LTZ(9), tm TIME, dt DATE, b BOOLEAN,
      m MAP<STRING, INT>, picture BLOB, doc VARIANT, e VECTOR<FLOAT, 2>) PARTITIONED BY (part) WITH (${WITH_ROW_IDS});
    INSERT INTO t VALUES ('p', 'é', 1.25, TIMESTAMP '2024-01-02 03:04:05.678', TIMESTAMP '2024-01-02 03:04:05.123456789', TIME '01:02:03',
      DATE '2024-02-29', TRUE, MAP['a', 1], X'0102', PARSE_JSON('{"a":1}'), ARRAY[3, 4]);
    INSERT INTO t (part, e) VALUES ('p', ARRAY[0, 1]);
    CALL sys.create_global_index('default.t', 'e', 'ivf-flat', options => 'ivf-flat.distance.metric=cosine');
    ALTER TABLE t ADD later INT`);
  const table = await lake.table('t');
  for (const columns of [undefined, ['part', 's', 'd', 'at3', 'at9', 'tm', 'dt', 'b', 'later', 'e']]) {
    for (let round = 0; round < 7; round++) {
      if (round === 5) await lake.query("UPDATE t SET s = s || '!'");
      const expected = await lake.query(`SELECT ${columns ?? '*'} FROM t ORDER BY e[1] DESC`);
      const found = await table.search({ column: 'e', vector: [1, 0], columns });
      assert.deepEqual(
        found.map(({ row }) => row),
        expected,
      );
      const bySql = await lake.query(`SELECT ${columns ?? '*'} FROM VECTOR_SEARCH('t', 'e', ARRAY[1, 0], 2)`);
      assert.deepEqual(
        bySql.map(({ __paimon_search_score, ...row }) => row),
        expected,
      );
    }
  }
  assert.equal(
    (await table.search({ column: 'e', vector: [0, 1], limit: 1, where: "picture = X'0102'" }))[0].row.s,
    'é!!',
  );
  assert.deepEqual(
    await lake.query(
      "SELECT CAST(doc['a'] AS INT) AS a FROM VECTOR_SEARCH('t', 'e', ARRAY[0, 1], 1) WHERE doc['a'] = 1",
    ),
    [{ a: 1 }],
  );
});

test("Flink's form takes arguments by position or by name, and calls the score as Flink does", async () => {
  const lake = await line(true);
  await assertScript(
    lake,
    `SELECT name, id FROM q, LATERAL TABLE(VECTOR_SEARCH(TABLE t, DESCRIPTOR(e), q.v, 1)) WHERE odd AND score > 0.9;
    --: STRING, INT
    --> ["high",3]
    SELECT * FROM VECTOR_SEARCH(TOP_K => 1, SEARCH_TABLE => TABLE t, COLUMN_TO_SEARCH => DESCRIPTOR(e),
      COLUMN_TO_QUERY => ARRAY[2], CONFIG => MAP['distance.metric', 'inner_product', 'async', 'false'],
      OUTPUT_COLUMNS => DESCRIPTOR(score, id));
    --: DOUBLE, INT
    --> [6.0,3]
    ALTER TABLE t RENAME id TO score;
    SELECT score, score0 FROM VECTOR_SEARCH(TABLE t, DESCRIPTOR(e), ARRAY[4], 1);
    --: INT, DOUBLE
    --> [3,0.5]`,
  );
  for (const rest of ['ARRAY[1]', 'ARRAY[1], 1, TOP_K => 2'])
    await assert.rejects(lake.query(`SELECT * FROM VECTOR_SEARCH(TABLE t, DESCRIPTOR(e), ${rest})`), /takes \(TABLE/);
});

test('the procedure gives a variant as its JSON', async () => {
  const { lake } = await openLake();
  const [row] = await lake.query(`
    CREATE TABLE t AS SELECT ARRAY[CAST(1 AS FLOAT)] AS e, PARSE_JSON('{"a":[1]}') AS v;
    CALL sys.vector_search('default.t', 'e', '1', 1)`);
  assert.equal(JSON.parse(Object.values(row)[0]).v, '{"a":[1]}');
});

test('the options that declare vectors and blobs follow their columns', async () => {
  const { lake } = await openLake();
  const create = (options) => lake.query(`CREATE TABLE t (id INT, e ARRAY<FLOAT>, b BYTES) WITH (${options})`);
  const declaring = async () =>
    (await lake.query("SELECT * FROM `t$options` WHERE `key` LIKE '%field%' ORDER BY `key`"))
      .map(Object.values)
      .join(' ');
  await assert.rejects(create("'vector-field' = 'e'"), /'field\.e\.vector-dim'/);
  await assert.rejects(create("'vector-field' = 'x'"), /names 'x'/);
  await create("'vector-field' = 'e', 'field.e.vector-dim' = '2', 'blob-field' = 'b'");
  await assert.rejects(lake.query('INSERT INTO t (e) VALUES (ARRAY[1])'), /vectors of 2 elements/);
  await lake.query('ALTER TABLE t RENAME e TO f');
  assert.equal(await declaring(), 'blob-field,b field.f.vector-dim,2 vector-field,f');
  await lake.query('ALTER TABLE t DROP (f, b)');
  assert.equal(await declaring(), '');
});

test('a vector cannot grow by collect, and neither it nor a variant has a default', async () => {
  const { lake } = await openLake();
  const create = 'CREATE TABLE t (id INT PRIMARY KEY NOT ENFORCED, e VECTOR<FLOAT, 2>, v VARIANT)';
  await assert.rejects(
    lake.query(`${create} WITH ('merge-engine' = 'aggregation', 'fields.e.aggregate-function' = 'collect')`),
    /'collect' needs an ARRAY, but column 'e' is VECTOR/,
  );
  await lake.query(create);
  for (const name of ['e', 'v'])
    await assert.rejects(
      lake.query(`CALL sys.alter_column_default_value('default.t', '${name}', '[1,2]')`),
      /cannot have a default/,
    );
});
