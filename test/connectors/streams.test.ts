import assert from 'node:assert/strict';
import { readdirSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { test } from 'node:test';
import { scratchFolder } from '../support/folders.ts';
import { openStreamingLake } from '../support/streaming-lake.ts';

test('datagen keeps its pace without end, and prints through a job', async () => {
  let [now, printed] = [0, ''];
  const controller = new AbortController();
  const environment = {
    now: () => now,
    uuid: () => crypto.randomUUID(),
    random: Math.random,
    sleep: async (millis) => {
      now += millis;
    },
  };
  const print = (text) => {
    printed += text;
    if (now >= 3000) controller.abort();
  };
  const { lake, streaming } = await openStreamingLake({ environment, print });
  const tables = `CREATE TEMPORARY TABLE g (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '2', 'fields.n.min' = '7', 'fields.n.max' = '7');
    CREATE TEMPORARY TABLE p (n INT) WITH ('connector' = 'print');`;
  await streaming.query(`${tables} SET 'table.dml-sync' = 'true'; INSERT INTO p SELECT n FROM g`, {
    signal: controller.signal,
  });
  assert.equal(printed, '+I[7]\n'.repeat(7));
  await assert.rejects(lake.query(`${tables} SELECT * FROM g`), /never ends/);
});

test('a watched folder gives each file once, whatever its age, and a folder takes each step once', async () => {
  const input = scratchFolder({ 'b.csv': '1,mon\n2,tue\n' });
  const output = scratchFolder();
  const { lake, streaming, start, catchUp, eventually, rows } = await openStreamingLake();
  const tables = `
    CREATE TEMPORARY TABLE input (n INT, day STRING) WITH ('connector' = 'filesystem', 'path' = '${input}', 'format' = 'csv', 'source.monitor-interval' = '10 ms');
    CREATE TEMPORARY TABLE output (n INT, day STRING) PARTITIONED BY (day) WITH ('connector' = 'filesystem', 'path' = '${output}', 'format' = 'json');
    CREATE TEMPORARY TABLE nowhere (n BIGINT) WITH ('connector' = 'blackhole')`;
  await Promise.all([lake.query(tables), streaming.query(tables)]);
  const arrive = (name, text) => {
    writeFileSync(`${input}/.new`, text);
    utimesSync(`${input}/.new`, 1, 1);
    renameSync(`${input}/.new`, `${input}/${name}`);
  };
  const insert =
    'EXECUTE STATEMENT SET BEGIN INSERT INTO output SELECT * FROM input; INSERT INTO nowhere SELECT COUNT(*) FROM input; END';
  const job = await start(insert);
  arrive('a.csv', '3,mon\n');
  await eventually('SELECT n FROM output', ['[1]', '[2]', '[3]']);
  await job.stop();
  arrive('c.csv', '4,wed\n');
  await catchUp(insert);
  assert.deepEqual(await rows('SELECT * FROM output'), ['[1,"mon"]', '[2,"tue"]', '[3,"mon"]', '[4,"wed"]']);
  assert.deepEqual(readdirSync(output), ['day=mon', 'day=tue', 'day=wed']);
  await assert.rejects(catchUp("INSERT INTO output SELECT SUM(n), 'all' FROM input"), /takes only inserts/);
});
