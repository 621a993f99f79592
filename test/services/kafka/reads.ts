import assert from 'node:assert/strict';
import { test } from 'node:test';
import { newTopic, topicOn, UPSERT } from '../../support/kafka.ts';
import { openLake, recordedRows } from '../../support/lake.ts';

export function readTests(kafka) {
  /** The rows of `SELECT <what>`, over the topic as table `t`. */
  async function select(topic, columns, options = {}, what = '* FROM t') {
    const { lake } = await openLake();
    await lake.query(topic.table('t', columns, options));
    return (await recordedRows(lake, `SELECT ${what}`)).map((row) => JSON.parse(row));
  }

  test('every codec of the Java producer is read, in order', async () => {
    const topic = await newTopic(kafka);
    const expected = [];
    for (const codec of ['none', 'gzip', 'snappy', 'lz4', 'zstd']) {
      // Enough for several of snappy's and lz4's blocks.
      const rows = Array.from({ length: 1500 }, (_, n) => [n, `${codec} é ${'x'.repeat(n % 150)}`]);
      await topic.produce(
        rows.map(([n, s]) => ({ value: { n, s } })),
        codec,
      );
      expected.push(...rows);
    }
    assert.deepEqual(await select(topic, 'n INT, s STRING'), expected);
  });

  test('EXPLAIN reads nothing, and so needs no topic', async () => {
    const { lake } = await openLake();
    await lake.query(topicOn(kafka).table('t', 'n INT'));
    assert.match((await recordedRows(lake, 'EXPLAIN SELECT n FROM t'))[0], /Scan lake.default.t/);
    await assert.rejects(lake.query('SELECT n FROM t'), /topic/);
  });

  test('changes without a key keep the name of their table, but not their time', async () => {
    const topic = await newTopic(kafka);
    const change = (type, table) => ({ type, table, ts: 1, data: [{ n: 1 }] });
    await topic.values(change('INSERT', 'a'), change('INSERT', 'b'), change('DELETE', 'a'));
    const { lake } = await openLake();
    const columns = `n INT, origin STRING METADATA FROM 'value.table' VIRTUAL,
      seen TIMESTAMP_LTZ(3) METADATA FROM 'value.ingestion-timestamp' VIRTUAL`;
    await lake.query(
      `${topic.table('t', columns, { format: 'canal-json' })} SET 'execution.runtime-mode' = 'streaming'`,
    );
    const changes = await lake.query('SELECT origin, SUM(n) AS n FROM t GROUP BY origin', { once: true });
    assert.deepEqual(changes, [{ op: '+I', origin: 'b', n: 1 }]);
    await assert.rejects(lake.query('SELECT MAX(seen) FROM t', { once: true }), /declare the PRIMARY KEY/);
  });

  test('keys, values and metadata fill their columns', async () => {
    const topic = await newTopic(kafka, 2);
    const headers = [
      ['a', 'old'],
      ['b/"', null],
      ['a', 'new'],
    ];
    await topic.produce([
      { partition: 1, timestamp: 1700000000123, key: { id: 7 }, value: '\ufeff{\n "id": 8,\n "v": "x"\n}', headers },
      { partition: 1, timestamp: 5, key: { id: 9 } },
      { partition: 1, timestamp: 0, value: { v: 'no key' } },
    ]);
    const columns = `k_id INT, id INT, v STRING, ts TIMESTAMP(3) METADATA FROM 'timestamp', \`partition\` BIGINT METADATA VIRTUAL,
      \`offset\` BIGINT METADATA VIRTUAL, topic STRING METADATA VIRTUAL, h MAP<STRING, STRING> METADATA FROM 'headers',
      e INT METADATA FROM 'leader-epoch' VIRTUAL, tt STRING METADATA FROM 'timestamp-type' VIRTUAL`;
    const keyed = {
      'key.format': 'json',
      'key.fields': 'k_id',
      'key.fields-prefix': 'k_',
      'value.fields-include': 'EXCEPT_KEY',
    };
    const what = "k_id, id, v, CAST(ts AS STRING), `partition`, `offset`, topic, h['a'], CARDINALITY(h), e, tt FROM t";
    assert.deepEqual(await select(topic, columns, keyed, what), [
      [7, 8, 'x', '2023-11-14 22:13:20.123', 1, 0, topic.name, 'new', 2, 0, 'CreateTime'],
      [null, null, 'no key', '1970-01-01 00:00:00.000', 1, 2, topic.name, null, 0, 0, 'CreateTime'],
    ]);
    assert.deepEqual(await select(topic, columns, keyed, 'COUNT(*) FROM t'), [[2]]);
  });

  test('csv and raw serve for keys and values', async () => {
    const topic = await newTopic(kafka);
    await topic.produce([
      { key: Buffer.of(255, 255, 255, 254), value: '1,"a,""b""\nc",x;y\n' },
      { key: Buffer.of(0, 0, 1, 0), value: '2,,' },
    ]);
    const options = { format: 'csv', 'key.format': 'raw', 'key.fields': 'k', 'value.fields-include': 'EXCEPT_KEY' };
    assert.deepEqual(await select(topic, 'k INT, n INT, s STRING, a ARRAY<STRING>', options), [
      [-2, 1, 'a,"b"\nc', ['x', 'y']],
      [256, 2, '', []],
    ]);
    await assert.rejects(select(topic, 'k INT, n INT', options), /offset 0: expected 1 fields/);
    await assert.rejects(
      select(topic, 'k BIGINT, n INT, s STRING, a STRING', options),
      /offset 0: column 'k'.* not a valid BIGINT/,
    );
    await topic.produce([{}]);
    assert.deepEqual((await select(topic, 'line STRING', { format: 'raw' })).slice(1), [['2,,'], [null]]);
  });

  test('startup and bounded modes choose the range', async () => {
    const topic = await newTopic(kafka, 2);
    await topic.produce([0, 1, 2, 3, 4, 5].map((n) => ({ partition: n % 2, timestamp: 1000 * n, value: { n } })));
    const read = async (options) => (await select(topic, 'n INT', options, 'n FROM t ORDER BY n')).flat();
    const [start, end] = ['scan.startup', 'scan.bounded'].map((side) => (mode, key?, value?) => ({
      [`${side}.mode`]: mode,
      [`${side}.${key}`]: value,
    }));
    assert.deepEqual(await read(start('latest-offset')), []);
    assert.deepEqual(await read(start('timestamp', 'timestamp-millis', 2500)), [3, 4, 5]);
    assert.deepEqual(await read(start('timestamp', 'timestamp-millis', 4500)), [5]);
    assert.deepEqual(await read(start('specific-offsets', 'specific-offsets', 'partition:1,offset:2')), [0, 2, 4, 5]);
    assert.deepEqual(await read(end('timestamp', 'timestamp-millis', 3000)), [0, 1, 2]);
    assert.deepEqual(await read(end('specific-offsets', 'specific-offsets', 'partition:1,offset:2')), [1, 3]);
    const group = { ...start('group-offsets'), 'properties.group.id': topic.name };
    await assert.rejects(read(group), /no offset for topic .*, partition 0; set 'properties.auto.offset.reset'/);
    assert.equal((await read({ ...group, 'properties.auto.offset.reset': 'earliest' })).length, 6);
    await assert.rejects(
      read(start('specific-offsets', 'specific-offsets', 'partition:0,offset:9')),
      /offset 9 is due, but the log ends at 3/,
    );
    await assert.rejects(read({ topic: `${topic.name}x` }), /does not exist; did you mean/);
  });

  test('only committed transactions are read', async () => {
    const topic = await newTopic(kafka);
    for (const [n, end] of ['commit', 'abort', 'commit', 'abort'].entries()) {
      await topic.begin({ n });
      await topic.values({ n: 10 + n });
      await topic.java(end);
    }
    await topic.consume();
    await topic.begin({ n: 4 });
    assert.deepEqual((await select(topic, 'n INT')).flat(), [0, 10, 11, 2, 12, 13]);
    const dirty = { 'properties.isolation.level': 'read_uncommitted' };
    assert.deepEqual((await select(topic, 'n INT', dirty)).flat(), [0, 10, 1, 11, 2, 12, 3, 13, 4]);
    await topic.java('abort');
  });

  test('a bad message is named by its place, or skipped', async () => {
    const cases = [
      ['{"n": 1', /expected one whole JSON object/, []],
      ['[1]', /expected one whole JSON object/, []],
      [Buffer.of(0, 255), /it is not UTF-8 text/, []],
      ['{"n": "x"}', /column 'n': 'x' is not a valid INT/, [null]],
    ];
    const topic = await newTopic(kafka, cases.length);
    await topic.produce(
      cases.flatMap(([bad], partition) => [{ n: 1 }, bad, { n: 2 }].map((value) => ({ partition, value }))),
    );
    for (const [partition, [, problem, kept]] of cases.entries()) {
      const only = {
        'scan.bounded.mode': 'specific-offsets',
        'scan.bounded.specific-offsets': `partition:${partition},offset:3`,
      };
      await assert.rejects(
        select(topic, 'n INT', only),
        new RegExp(`topic ${topic.name}, partition ${partition}, offset 1: ${problem.source}`),
      );
      assert.deepEqual((await select(topic, 'n INT', { ...only, 'json.ignore-parse-errors': true })).flat(), [
        1,
        ...kept,
        2,
      ]);
    }
  });

  test('change formats and upserts settle to the last state', async () => {
    const [debezium, canal, upserts] = [await newTopic(kafka), await newTopic(kafka), await newTopic(kafka)];
    const source = { db: 'shop', table: 'a', ts_ms: 1000 };
    const events = [
      { op: 'r', after: { id: 1, v: 'a' } },
      { op: 'c', after: { id: 2, v: 'b' } },
      { op: 'u', before: { id: 1, v: 'a' }, after: { id: 1, v: 'c' } },
      { op: 'd', before: { id: 2, v: 'b' } },
    ];
    await debezium.values(...events.map((event) => ({ schema: {}, payload: { ...event, source } })), null);
    const facts = `id INT, v STRING, tbl STRING METADATA FROM 'value.source.table' VIRTUAL, PRIMARY KEY (id) NOT ENFORCED,
      ts TIMESTAMP(0) METADATA FROM 'value.source.timestamp' VIRTUAL, p MAP<STRING, STRING> METADATA FROM 'value.source.properties' VIRTUAL`;
    const wrapped = { format: undefined, 'value.format': 'debezium-json', 'value.debezium-json.schema-include': true };
    assert.deepEqual(await select(debezium, facts, wrapped, "id, v, tbl, CAST(ts AS STRING), p['db'] FROM t"), [
      [1, 'c', 'a', '1970-01-01 00:00:01', 'shop'],
    ]);

    await debezium.values({ payload: { op: 'c', after: '{cut' } });
    await assert.rejects(select(debezium, 'id INT', wrapped), /offset 5: the event has no "after"/);
    await debezium.values({ payload: 'text' });
    assert.deepEqual(
      await select(debezium, 'id INT', { ...wrapped, 'value.debezium-json.ignore-parse-errors': true }),
      [[1]],
    );

    await canal.values(
      { table: 'a', type: 'CREATE', data: null, isDdl: true },
      {
        table: 'a',
        type: 'INSERT',
        data: [
          { id: '1', v: null },
          { id: '2', v: 'b' },
          { id: '3', v: 'c' },
        ],
      },
      {
        table: 'a',
        type: 'UPDATE',
        data: [
          { id: '1', v: 'x' },
          { id: '4', v: 'b' },
        ],
        old: [{ v: null }, { id: '2' }],
      },
      { table: 'a', type: 'DELETE', data: [{ id: '3', v: 'c' }] },
      { table: 'ab', type: 'TRUNCATE' },
    );
    const onlyA = { format: 'canal-json', 'canal-json.table.include': 'a' };
    assert.deepEqual(await select(canal, 'id INT, v STRING', onlyA, '* FROM t ORDER BY id'), [
      [1, 'x'],
      [4, 'b'],
    ]);
    await assert.rejects(
      select(canal, 'id INT', { format: 'canal-json' }),
      /offset 4: the "type" 'TRUNCATE' is not supported/,
    );

    const records = [
      [1, 'a'],
      [2, 'b'],
      [1, 'c'],
      [2, null],
      [3, null],
    ];
    await upserts.produce(records.map(([id, v]) => ({ key: { id }, value: v && { id, v } })));
    const keyed = 'id INT, v STRING NOT NULL, PRIMARY KEY (id) NOT ENFORCED';
    assert.deepEqual(await select(upserts, keyed, UPSERT), [[1, 'c']]);
    await upserts.produce([{ key: { id: 4 }, value: {} }]);
    await assert.rejects(select(upserts, keyed, UPSERT), /offset 5: column 'v' is NOT NULL/);
  });
}
