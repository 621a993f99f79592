import assert from 'node:assert/strict';
import { test } from 'node:test';
import { newTopic, streaming, UPSERT } from '../../support/kafka.ts';
import { openLake, recordedRows } from '../../support/lake.ts';
import { eventually } from '../../support/waiting.ts';

const column = async (lake, sql) => (await recordedRows(lake, sql)).flatMap((row) => JSON.parse(row));

const WINDOW_COUNTS =
  "SELECT COUNT(*) AS n FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '50' SECOND)) GROUP BY window_start, window_end";

export function jobTests(kafka) {
  test('a job resumes at its checkpoint, tells its group, and stops at lost offsets', async () => {
    const { lake } = await openLake();
    const topic = await newTopic(kafka);
    const group = { 'properties.group.id': topic.name };
    await topic.values({ n: 0 });
    await lake.query(
      `CREATE TABLE s (n INT); ${topic.table('t', 'n INT', { ...group, 'scan.startup.mode': 'latest-offset' })}`,
    );
    const run = () => lake.query(streaming('INSERT INTO s SELECT * FROM t'), { once: true });
    await run();
    await topic.values({ n: 1 }, { n: 2 });
    await run();
    await run();
    assert.deepEqual(await column(lake, 'SELECT n FROM s ORDER BY n'), [1, 2]);
    assert.deepEqual(await topic.java('offsets', { group: topic.name }), { [`${topic.name}-0`]: 3 });

    await topic.values({ n: 3 }, { n: 4 }, { n: 5 });
    assert.deepEqual(
      await column(lake, "SELECT n FROM t /*+ OPTIONS('scan.startup.mode' = 'group-offsets') */"),
      [3, 4, 5],
    );
    assert.deepEqual(
      await column(
        lake,
        "SELECT n FROM t /*+ OPTIONS('scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'group-offsets') */",
      ),
      [0, 1, 2],
    );
    await topic.java('trim', { offset: 5 });
    await assert.rejects(run(), /partition 0: offsets 3 to 4 were deleted before they were read/);
    await topic.java('drop');
    await eventually(() => topic.java('create').then(() => true), true);
    await lake.query("SET 'execution.runtime-mode' = 'batch'");
    await eventually(() => run().catch(({ message }) => /was deleted and made again/.test(message)), true);
  });

  test('a bound that is added to a job ends it', async () => {
    const { lake } = await openLake();
    const topic = await newTopic(kafka);
    await lake.query(`CREATE TABLE s (n INT); ${topic.table('t', 'n INT')}`);
    await topic.values({ n: 1 });
    await lake.query(streaming('INSERT INTO s SELECT * FROM t'), { once: true });
    await topic.values({ n: 2 });
    await lake.query(streaming("INSERT INTO s SELECT * FROM t /*+ OPTIONS('scan.bounded.mode' = 'latest-offset') */"));
    assert.deepEqual(await column(lake, 'SELECT n FROM s ORDER BY n'), [1, 2]);
  });

  test('a running job takes up new partitions and topics, and outlasts a restart of the broker', async () => {
    const { lake } = await openLake();
    const [first, out] = [await newTopic(kafka), await newTopic(kafka)];
    const options = {
      topic: undefined,
      'topic-pattern': `${first.name}(-more)?`,
      'scan.topic-partition-discovery.interval': '100 ms',
    };
    const notices = [];
    await lake.query(
      `${first.table('t', 'n INT', options)} ${out.table('o', 'n INT')} ${streaming('INSERT INTO o SELECT * FROM t')}`,
      {
        onNotice: ({ level }) => notices.push(level),
      },
    );
    const written = async () => (await out.consume()).map(({ value }) => JSON.parse(value).n).sort();
    await first.values({ n: 1 });
    await eventually(written, [1]);
    await first.java('grow', { partitions: 2 });
    await first.produce([{ partition: 1, value: { n: 2 } }]);
    await (await newTopic(kafka, 1, `${first.name}-more`)).values({ n: 3 });
    await eventually(written, [1, 2, 3]);
    await kafka.restart();
    await first.values({ n: 4 });
    await eventually(written, [1, 2, 3, 4]);
    await lake.jobs[0].stop();
    assert.deepEqual(notices.slice(0, 2), ['warning', 'info']);
  });

  test('no partition makes the rows of another late', async () => {
    // Little memory makes steps small, so that the short partition is read long before the other.
    const { lake } = await openLake({ memory: '256 mb' });
    const topic = await newTopic(kafka, 2);
    const pad = 'x'.repeat(20_000);
    const seconds = Array.from({ length: 500 }, (_, second) => second);
    await topic.produce(
      seconds.flatMap((second) => [
        { partition: 0, value: { second } },
        { partition: 1, value: { second, pad } },
      ]),
      'zstd',
    );
    const columns = '`second` BIGINT, ts AS TO_TIMESTAMP_LTZ(`second`, 0), WATERMARK FOR ts AS ts';
    await lake.query(topic.table('t', columns, { 'scan.bounded.mode': 'latest-offset' }));
    const changes = await lake.stream(WINDOW_COUNTS).toArray();
    assert.deepEqual(
      changes.map(({ row }) => Number(row.n)),
      Array(10).fill(100),
    );
  });

  test('a silent partition holds the watermark back only until the idle timeout', async () => {
    const { lake } = await openLake();
    const topic = await newTopic(kafka, 2);
    await topic.produce([1000, 2000, 60_000].map((timestamp) => ({ partition: 0, timestamp, value: {} })));
    const columns = "n INT, ts TIMESTAMP_LTZ(3) METADATA FROM 'timestamp', WATERMARK FOR ts AS ts";
    await lake.query(topic.table('t', columns, { 'scan.watermark.idle-timeout': '200 ms' }));
    const changes = [];
    for await (const { row } of lake.stream(WINDOW_COUNTS, { signal: AbortSignal.timeout(30_000) })) {
      changes.push(row);
      break;
    }
    assert.deepEqual(changes, [{ n: 2n }]);
  });

  test('upserts keep a total right, and a bad message stops the job before it is committed', async () => {
    const { lake } = await openLake();
    const topic = await newTopic(kafka, 2);
    await lake.query(`${topic.table('t', 'id INT, n INT, PRIMARY KEY (id) NOT ENFORCED', UPSERT)}
      CREATE TABLE total (k INT, n INT, PRIMARY KEY (k) NOT ENFORCED)`);
    const run = async (...records) => {
      await topic.produce(records.map(([id, n]) => ({ key: { id }, value: n && { id, n } })));
      await lake.query(streaming('INSERT INTO total SELECT 0, SUM(n) FROM t'), { once: true });
      return column(lake, 'SELECT n FROM total');
    };
    assert.deepEqual(await run([1, 10], [2, 20], [1, 1]), [21]);
    assert.deepEqual(await run([2, null], [3, 300], [4, null]), [301]);
    await assert.rejects(run([5, 'five']), new RegExp(`topic ${topic.name}, partition \\d, offset \\d: column 'n'`));
  });
}
