import assert from 'node:assert/strict';
import { test } from 'node:test';
import { newTopic, withClause } from '../../support/kafka.ts';
import { openLake, recordedRows } from '../../support/lake.ts';

async function columnsOf(lake, table) {
  return (await lake.query(`DESCRIBE ${table}`))
    .map(({ name, type, key }) => `${name} ${type}${key ? ' key' : ''}`)
    .join(', ');
}

export function captureTests(kafka) {
  /** A lake, and a function that runs a pipeline from the topic into it, to the topic's present end. */
  async function pipeline(topic, options, more = {}) {
    const { lake, warehouse } = await openLake();
    const source = { type: 'kafka', ...topic.options(options) };
    const yaml = JSON.stringify({
      source,
      sink: { type: 'paimon', 'catalog.properties.warehouse': warehouse },
      ...more,
    });
    return { lake, run: async () => (await lake.runPipeline(yaml, { once: true })).done };
  }

  test('a pipeline splits Debezium events by table, and widens their columns', async () => {
    const topic = await newTopic(kafka, 2);
    const event = (table, op, before, after) => ({
      key: { id: (after ?? before).id },
      value: { op, before, after, source: { db: 'shop', table } },
    });
    const { lake, run } = await pipeline(topic, {});
    await topic.produce([
      event('a', 'r', null, { id: 1, price: 10, note: null, code: 7, ok: true }),
      event('b', 'c', null, { id: 'x', tags: ['p', { q: 1 }] }),
      event('a', 'c', null, { id: 2, price: -20, note: null, code: 8, ok: false }),
      { value: { ddl: 'ALTER TABLE a', source: { db: 'shop', table: 'a' } } },
    ]);
    await run();
    assert.equal(await columnsOf(lake, 'shop.a'), 'id BIGINT key, price BIGINT, note STRING, code BIGINT, ok BOOLEAN');
    assert.deepEqual(await lake.query('SELECT * FROM shop.b'), [{ id: 'x', tags: '["p",{"q":1}]' }]);

    const huge =
      '{"op":"c","source":{"db":"shop","table":"a"},"after":{"id":3,"price":1.5,"note":5,"code":"c","big":18446744073709551616123}}';
    await topic.produce([
      event('a', 'u', null, { id: 1, price: 11 }),
      event('b', 'd', { id: 'x' }),
      { key: { id: 'x' } },
      { key: { id: 3 }, value: huge },
    ]);
    await run();
    assert.equal(
      await columnsOf(lake, 'shop.a'),
      'id BIGINT key, price DOUBLE, note STRING, code STRING, ok BOOLEAN, big DECIMAL(38, 0)',
    );
    assert.deepEqual(
      await recordedRows(lake, 'SELECT id, CAST(price AS STRING), note, code, ok, big FROM shop.a ORDER BY id'),
      [
        '[1,"11.0",null,null,null,null]',
        '[2,"-20.0",null,"8",false,null]',
        '[3,"1.5","5","c",null,"18446744073709551616123"]',
      ],
    );
    assert.deepEqual(await lake.query('SELECT * FROM shop.b'), []);
    await topic.produce([{ partition: 0, ...event('a', 'c', null, { id: null }) }]);
    await assert.rejects(run(), /partition 0, offset \d+: column 'id' is NOT NULL/);
  });

  test("Debezium's schema gives types, and each event is read by its own", async () => {
    const topic = await newTopic(kafka);
    const decimal = (scale) => ({
      type: 'bytes',
      name: 'org.apache.kafka.connect.data.Decimal',
      parameters: { scale: `${scale}`, 'connect.decimal.precision': '20' },
    });
    const time = (name) => ({ type: 'int64', name: `io.debezium.time.${name}` });
    const event = (types, after) => ({
      key: { schema: {}, payload: { id: after.id } },
      value: {
        schema: {
          fields: [{ field: 'after', fields: Object.entries(types).map(([field, type]) => ({ field, ...type })) }],
        },
        payload: { op: 'c', after, source: { db: 'shop', schema: 'public', table: 'a' } },
      },
    });
    const first = {
      id: { type: 'int32' },
      m: decimal(2),
      d: time('Date'),
      ts: time('Timestamp'),
      z: time('ZonedTimestamp'),
      t: time('MicroTime'),
    };
    await topic.produce([
      event(first, { id: 1, m: '/y4=', d: -1, ts: 1500, z: '2024-02-29T01:02:03.5Z', t: 3_600_000_000 }),
      event(first, { id: 2, m: '1234', d: null, ts: null, z: null, t: null }),
      event({ ...first, m: decimal(3), ts: time('MicroTimestamp') }, { id: 3, m: 'AQ==', ts: 1500 }),
      event(first, { id: 4, m: 1234 }),
    ]);
    const { lake, run } = await pipeline(topic, {});
    await run();
    assert.equal(
      await columnsOf(lake, 'shop_public.a'),
      'id INT key, m DECIMAL(21, 3), d DATE, ts TIMESTAMP(6), z TIMESTAMP_LTZ(6), t TIME(3)',
    );
    const texts = ['m', 'd', 'ts', 'z', 't'].map((name) => `CAST(${name} AS STRING)`);
    assert.deepEqual(await recordedRows(lake, `SELECT ${texts} FROM shop_public.a ORDER BY id`), [
      '["-2.100","1969-12-31","1970-01-01 00:00:01.500000","2024-02-29 01:02:03.500000","01:00:00"]',
      '["-26588.240",null,null,null,null]',
      '["0.001",null,"1970-01-01 00:00:00.001500",null,null]',
      '["1234.000",null,null,null,null]',
    ]);
  });

  test("Canal's messages give keys and MySQL's types", async () => {
    const topic = await newTopic(kafka);
    const mysqlType = { id: 'int(10) unsigned', m: 'decimal(10,2)', at: 'datetime(3)', e: "enum('a')" };
    const message = (type, data, old?) => ({
      database: 'shop',
      table: 'a',
      pkNames: ['id'],
      mysqlType,
      type,
      data,
      old,
    });
    const rows = [
      { id: '4000000000', m: '1.5', at: '2024-01-02 03:04:05.678', e: 'a' },
      { id: '2', m: null, at: '0000-00-00 00:00:00', e: null },
    ];
    await topic.values(
      message('INSERT', rows),
      message('ALTER', null),
      message('UPDATE', [{ ...rows[1], id: '3' }], [{ id: '2' }]),
    );
    const { lake, run } = await pipeline(topic, { 'value.format': 'canal-json' });
    await run();
    assert.equal(await columnsOf(lake, 'shop.a'), 'id BIGINT key, m DECIMAL(10, 2), at TIMESTAMP(3), e STRING');
    assert.deepEqual(await recordedRows(lake, 'SELECT id, m, CAST(`at` AS STRING), e FROM shop.a ORDER BY id'), [
      '[3,null,null,null]',
      '[4000000000,"1.50","2024-01-02 03:04:05.678","a"]',
    ]);
  });

  test('a catalog shows topics as tables, which CTAS copies', async () => {
    const { lake } = await openLake();
    const [topic, empty] = [await newTopic(kafka, 2), await newTopic(kafka)];
    await topic.values({ n: 1 }, { n: 2, s: 'b' });
    const table = `k.kafka.\`${topic.name}\``;
    await lake.query(
      `CREATE CATALOG k ${withClause({ type: 'kafka', ...topic.options({ topic: undefined, format: 'json' }) })}`,
    );
    assert.ok((await lake.query('SHOW TABLES FROM k.kafka')).some((row) => Object.values(row)[0] === topic.name));
    assert.deepEqual(await recordedRows(lake, `SELECT * FROM ${table} ORDER BY n`), ['[1,null]', '[2,"b"]']);
    await assert.rejects(lake.query(`SELECT * FROM k.kafka.\`${empty.name}\``), /has no message/);
    await assert.rejects(lake.query(`DROP TABLE ${table}`), /read-only/);

    const copy = () => lake.query(`CREATE TABLE IF NOT EXISTS copied AS TABLE ${table}`, { once: true });
    await copy();
    await topic.values({ n: 3.5, extra: true });
    await copy();
    assert.equal(await columnsOf(lake, 'copied'), 'n DOUBLE, s STRING, extra BOOLEAN');
    assert.deepEqual(
      (await lake.query('SELECT n FROM copied ORDER BY n')).map(({ n }) => n),
      [1, 2, 3.5],
    );
  });
}
