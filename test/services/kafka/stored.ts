// The checkpoints of a pipeline and of a SQL job on Kafka, as earlier builds saved them.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Cluster } from '../../../src/connectors/kafka/client/cluster.ts';
import { CheckpointLog } from '../../../src/jobs/checkpoint.ts';
import { newTopic, streaming, topicOn } from '../../support/kafka.ts';
import { recordedRows } from '../../support/lake.ts';
import { openLakeIn, storedTests } from '../../support/stored.ts';

const TOPIC = 'stored-orders';
const created = (after) => ({
  key: { id: after.id },
  value: { op: 'c', after, source: { db: 'shop', table: 'orders' } },
});
const FIRST = [created({ id: 1, price: 10 }), created({ id: 2, price: 20 })];
const LATER = [created({ id: 3, price: 0.5, note: 'gift' })];

async function catchUp(lake, topic) {
  const pipeline = {
    source: { type: 'kafka', ...topic.options() },
    sink: { type: 'paimon' },
    pipeline: { name: 'tables' },
  };
  await (await lake.runPipeline(JSON.stringify(pipeline), { once: true })).done;
  await lake.query(
    `${topic.table('events', '`after` ROW<id INT>')} CREATE TABLE IF NOT EXISTS ids (id INT); SET 'pipeline.name' = 'ids';
    ${streaming('INSERT INTO ids SELECT `after`.id FROM events')}`,
    { once: true },
  );
}

/** A broker makes up its topics' ids, and a job refuses a topic whose id has changed. */
async function adoptTopic(lake, warehouse, topic) {
  const { engine, tableContext } = lake.session;
  const [{ id }] = await engine.withWork(async (work) =>
    (await Cluster.open(work, topic.options(), tableContext.environment)).topics([TOPIC]),
  );
  for (const job of ['tables', 'ids']) {
    const log = await CheckpointLog.open(tableContext.store, `${warehouse}/.jobs/${job}`);
    await log.save(
      JSON.parse(JSON.stringify(log.latest), (_, part) => (part?.topic === TOPIC ? { ...part, id } : part)),
    );
  }
}

export function storedKafkaTests(kafka) {
  let filled: Promise<unknown> | undefined;
  storedTests(
    'kafka',
    async (folder) => {
      const topic = await newTopic(kafka, 1, TOPIC);
      await topic.produce(FIRST);
      await catchUp((await openLakeIn(folder)).lake, topic);
    },
    (folder) => {
      test('they go on at their offsets, with the columns that they had', async () => {
        const topic = topicOn(kafka, TOPIC);
        filled ??= newTopic(kafka, 1, TOPIC).then(() => topic.produce([...FIRST, ...LATER]));
        await filled;
        const { lake, warehouse } = await openLakeIn(folder);
        await adoptTopic(lake, warehouse, topic);
        await lake.query('DELETE FROM shop.orders WHERE id = 1');
        await catchUp(lake, topic);
        assert.deepEqual(await lake.query('SELECT * FROM shop.orders ORDER BY id'), [
          { id: 2n, price: 20, note: null },
          { id: 3n, price: 0.5, note: 'gift' },
        ]);
        assert.deepEqual(await recordedRows(lake, 'SELECT * FROM ids ORDER BY id'), ['[1]', '[2]', '[3]']);
      });
    },
  );
}
