import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CLIMBING, fencedWarehouse, routesFrom } from '../../support/hostile-names.ts';
import { newTopic } from '../../support/kafka.ts';
import { openLake } from '../../support/lake.ts';

export function nameTests(kafka) {
  test("no name in a message leads a write out of its table's folder", async () => {
    const { warehouse, assertContained } = fencedWarehouse();
    const { lake } = await openLake({ warehouse });
    const topicOf = async (db, table, after = { id: 1 }) => {
      const topic = await newTopic(kafka);
      await topic.produce([{ key: { id: 1 }, value: { op: 'c', after, source: { db, table } } }]);
      return topic;
    };
    const run = async (topic, more = {}) => {
      const yaml = JSON.stringify({
        source: { type: 'kafka', ...topic.options({}) },
        sink: { type: 'paimon' },
        ...more,
      });
      await (await lake.runPipeline(yaml, { once: true, fresh: true })).done;
    };
    const refusal = { kind: 'invalid', message: /the name of a (table|database) cannot/ };
    await assert.rejects(run(await topicOf('../../up', 't')), refusal);
    const topic = await topicOf('shop', 'a/../../../up');
    for (const route of [[], ...routesFrom('shop')]) await assert.rejects(run(topic, { route }), refusal);

    const row = { id: 1, ...Object.fromEntries(CLIMBING.map((name) => [name, name])) };
    const transform = [{ 'source-table': 'shop.t', 'partition-keys': '../../up' }];
    await run(await topicOf('shop', 't', row), { transform });
    assert.deepEqual(await lake.query('SELECT * FROM shop.t'), [{ ...row, id: 1n }]);
    assertContained();
  });
}
