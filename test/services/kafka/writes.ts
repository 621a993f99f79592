import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, rmSync, utimesSync } from 'node:fs';
import { test } from 'node:test';
import { Producer } from '../../../src/connectors/kafka/write/producer.ts';
import { projectPath, scratchFolder } from '../../support/folders.ts';
import { newTopic, streaming, topicOn, UPSERT } from '../../support/kafka.ts';
import { openLake } from '../../support/lake.ts';

const numbers = (last) => `CREATE TEMPORARY TABLE numbers (n INT) WITH ('connector' = 'datagen',
  'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '${last}', 'rows-per-second' = '1000000');`;

export function writeTests(kafka) {
  test('Java reads every codec, and would have chosen the same partitions', async () => {
    const { lake } = await openLake();
    const [topic, byJava] = [await newTopic(kafka, 5), await newTopic(kafka, 5)];
    const keys = ['', 'a', 'é', 'abc', 'abcd', 'ünïcödé', '世界😀', 'k'.repeat(300)];
    await lake.query(
      `${numbers(1200)} CREATE TABLE k (k STRING); INSERT INTO k VALUES ${keys.map((key) => `('${key}')`)}`,
    );
    const codecs = ['none', 'gzip', 'snappy', 'lz4', 'zstd'];
    for (const [i, codec] of codecs.entries()) {
      const options = {
        'key.format': 'raw',
        'key.fields': 'k',
        'value.fields-include': 'EXCEPT_KEY',
        'properties.compression.type': codec,
      };
      await lake.query(`${topic.table(codec === 'none' ? 'plain' : codec, 'k STRING, n INT, pad STRING', options)}
        INSERT INTO ${codec === 'none' ? 'plain' : codec} SELECT k, n + ${i * 1200}, REPEAT('x', IF(MOD(n, 400) = 0, 150000, 1)) FROM k, numbers ORDER BY n`);
    }
    const records = await topic.consume();
    const partitions = await byJava.produce(keys.map((key) => ({ key })));
    for (const [i, key] of keys.entries()) {
      const own = records.filter((record) => record.key === key);
      assert.deepEqual([...new Set(own.map(({ partition }) => partition))], [partitions[i]]);
      assert.deepEqual(
        own.map(({ value }) => JSON.parse(value).n),
        Array.from({ length: 6000 }, (_, n) => n + 1),
      );
    }
  });

  test('metadata is written, and a missing topic is created', async () => {
    const { lake } = await openLake();
    const [first, second] = [topicOn(kafka), await newTopic(kafka)];
    const columns = `ts TIMESTAMP(3) METADATA FROM 'timestamp', s STRING, \`offset\` BIGINT METADATA VIRTUAL,
      topic STRING METADATA, n INT, headers MAP<STRING, BYTES> METADATA`;
    const options = {
      topic: `${first.name};${second.name}`,
      format: 'csv',
      'sink.delivery-guarantee': 'at-least-once',
    };
    await lake.query(`${first.table('t', columns, options)} INSERT INTO t VALUES
      (TIMESTAMP '2023-11-14 22:13:20.123', 'a,b', '${first.name}', 1, MAP['h', x'41', 'none', CAST(NULL AS BYTES)]),
      (TIMESTAMP '1970-01-01 00:00:00', 'c', '${first.name}', 2, NULL), (NULL, 'd', '${second.name}', 3, NULL)`);
    assert.deepEqual(await first.consume(), [
      {
        partition: 0,
        timestamp: 1700000000123,
        key: null,
        value: '"a,b",1',
        headers: [
          ['h', 'A'],
          ['none', null],
        ],
      },
      { partition: 0, timestamp: 0, key: null, value: 'c,2', headers: [] },
    ]);
    await assert.rejects(
      lake.query("INSERT INTO t (s, topic) VALUES ('x', 'other')"),
      /the topic 'other', which is not one/,
    );
    await assert.rejects(
      lake.query(`INSERT INTO t (s, topic) VALUES ('x', '${second.name}'), (REPEAT('x', 2000000), '${second.name}')`),
      /'properties.max.request.size' is 1048576/,
    );
    assert.deepEqual(
      (await second.consume()).map(({ value }) => value),
      ['d,3'],
    );
  });

  test('a write that the broker refuses half-way leaves nothing', async () => {
    const { lake } = await openLake();
    const topic = await newTopic(kafka);
    await lake.query(topic.table('t', 's STRING', { 'properties.max.request.size': 5000000 }));
    await assert.rejects(
      lake.query("INSERT INTO t VALUES ('a'), (REPEAT('x', 2000000))"),
      /MESSAGE_TOO_LARGE.*max.message.bytes/,
    );
    assert.deepEqual(await topic.consume(), []);
  });

  test('changes become tombstones or change events', async () => {
    const { lake } = await openLake();
    const topics = [await newTopic(kafka), await newTopic(kafka), await newTopic(kafka)];
    const [upserts, debezium, canal] = topics;
    await lake.query(`CREATE TABLE s (id INT, v STRING, PRIMARY KEY (id) NOT ENFORCED);
      ${upserts.table('u', 'id INT, v STRING, PRIMARY KEY (id) NOT ENFORCED', UPSERT)}
      ${debezium.table('d', 'id INT, v STRING', { format: 'debezium-json' })}
      ${canal.table('c', 'id INT, v STRING', { format: 'canal-json' })} ${canal.table('j', 'id INT, v STRING')}`);
    const job = streaming(
      `EXECUTE STATEMENT SET BEGIN ${['u', 'd', 'c'].map((to) => `INSERT INTO ${to} SELECT * FROM s;`).join('')} END`,
    );
    for (const change of [
      "INSERT INTO s VALUES (1, 'a')",
      "INSERT INTO s VALUES (1, 'b')",
      'DELETE FROM s WHERE id = 1',
    ]) {
      await lake.query(`${change}; ${job}`, { once: true });
    }
    const [a, b] = ['a', 'b'].map((v) => ({ id: 1, v }));
    const [written, events, messages] = [await upserts.consume(), await debezium.consume(), await canal.consume()];
    assert.deepEqual(
      written.map(({ key, value }) => [key, JSON.parse(value)]),
      [a, b, null].map((row) => ['{"id":1}', row]),
    );
    assert.deepEqual(
      events.map(({ value }) => JSON.parse(value)),
      [a, b].flatMap((row) => [
        { before: null, after: row, op: 'c' },
        { before: row, after: null, op: 'd' },
      ]),
    );
    assert.deepEqual(
      messages.map(({ value }) => JSON.parse(value)),
      [a, b].flatMap((row) => ['INSERT', 'DELETE'].map((type) => ({ data: [row], type }))),
    );
    await assert.rejects(lake.query(streaming('INSERT INTO j SELECT * FROM s'), { once: true }), /insert/i);
  });

  test('a copy that wakes up after another has taken over does not send its step again', async (t) => {
    const { lake, warehouse } = await openLake();
    const successor = (await openLake({ warehouse })).lake;
    const [from, to] = [await newTopic(kafka), await newTopic(kafka)];
    const tables = `${from.table('a', 'n INT')} ${to.table('b', 'n INT')}`;
    const insert = `SET 'pipeline.name' = 'copy'; ${streaming('INSERT INTO b SELECT * FROM a')}`;
    await Promise.all([lake.query(tables), successor.query(tables), from.values({ n: 1 })]);
    async function takeOver() {
      rmSync(`${warehouse}/.jobs/copy/lease`);
      await from.values({ n: 2 });
      await successor.query(insert, { once: true });
    }
    // The first copy stalls once its checkpoint holds the step, and renews no lease.
    t.mock.timers.enable({ apis: ['setInterval'] });
    const { send } = Producer.prototype;
    const stalled = t.mock.method(Producer.prototype, 'send', async function (path, ...rest) {
      stalled.mock.restore();
      // As with a remote checkpoint, it has an outbox of its own.
      const own = `${scratchFolder()}/outbox`;
      copyFileSync(path, own);
      await takeOver();
      return send.call(this, own, ...rest);
    });
    await assert.rejects(lake.query(insert, { once: true }), /another copy of job 'copy' has taken over/);
    assert.deepEqual(
      (await to.consume()).map(({ value }) => JSON.parse(value).n),
      [1, 2],
    );
  });

  test('a step that the brokers may have forgotten is not sent again unasked', async (t) => {
    const { lake } = await openLake();
    const [from, to] = [await newTopic(kafka), await newTopic(kafka)];
    await Promise.all([lake.query(`${from.table('a', 'n INT')} ${to.table('b', 'n INT')}`), from.values({ n: 1 })]);
    const run = () => lake.query(streaming('INSERT INTO b SELECT * FROM a'), { once: true });
    const dying = t.mock.method(Producer.prototype, 'send', () => Promise.reject(new Error('died')));
    await assert.rejects(run(), /died/);
    const [outbox] = dying.mock.calls[0].arguments;
    dying.mock.restore();
    utimesSync(outbox, 1, 1);
    await assert.rejects(run(), /may have forgotten whether it arrived; .* touch that file/);
    utimesSync(outbox, new Date(), new Date());
    await run();
    assert.equal((await to.consume()).length, 1);
  });

  test('a job that is killed on either side of its transaction writes each record once', async () => {
    const { lake, warehouse, home } = await openLake();
    const [from, to] = [await newTopic(kafka, 2), await newTopic(kafka, 3)];
    const script = `${from.table('a', 'n INT')} ${to.table('b', 'n INT', { 'key.format': 'json', 'key.fields': 'n' })}
      ${streaming('INSERT INTO b SELECT * FROM a')}`;
    const all = Array.from({ length: 200 }, (_, n) => n);
    // The second run takes up the first one's open transaction, and dies once that is committed.
    await from.values(...all.slice(0, 100).map((n) => ({ n })));
    for (const death of ['before', 'after']) {
      const args = ['--import=tsx', projectPath('test/support/kafka-writer.ts'), warehouse, home, script, death];
      assert.deepEqual(await once(spawn(process.execPath, args, { stdio: 'inherit' }), 'exit'), [null, 'SIGKILL']);
    }
    await from.values(...all.slice(100).map((n) => ({ n })));
    await lake.query(script, { once: true });
    assert.deepEqual(
      (await to.consume()).map(({ value }) => JSON.parse(value).n).sort((a, b) => a - b),
      all,
    );
  });
}
