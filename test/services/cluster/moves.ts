import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { openLake } from '../../support/lake.ts';
import { useRest } from '../../support/rest.ts';
import { openServer } from '../../support/server.ts';

const SETTINGS = `
  SET 'execution.runtime-mode' = 'streaming';
  SET 'execution.checkpointing.interval' = '500 ms';
  SET 'parallelism.default' = '2';`;

const TOTALS = 'SELECT shop, SUM(pence) AS pence, COUNT(*) AS n FROM orders GROUP BY shop';
const NAMED = 'SELECT o.id, s.town FROM orders o JOIN shops s ON o.shop = s.shop WHERE o.id <> 3';
const CLICKS = 'SELECT id * 2 AS id FROM clicks WHERE id <> 105';

const JOBS = `${SETTINGS}
  SET 'pipeline.name' = 'totals';
  EXECUTE STATEMENT SET BEGIN INSERT INTO totals ${TOTALS}; INSERT INTO named ${NAMED}; END;
  SET 'pipeline.name' = 'copies';
  INSERT INTO copies ${CLICKS};`;

async function eventually(read, expected) {
  for (const deadline = Date.now() + 180_000; Date.now() < deadline; await setTimeout(300))
    if (isDeepStrictEqual(await read(), await expected())) return;
  assert.deepEqual(await read(), await expected());
}

export function moveTests(cluster) {
  describe('streaming jobs', () => {
    test('move there and back through a REST catalog, with a task manager killed, and no row is lost or doubled', async () => {
      const on = cluster.gateway;
      const { server } = await openServer();
      const { lake, warehouse, home } = await openLake();
      await lake.query(`${useRest(server.url).join(';')};
        CREATE TABLE orders (id INT PRIMARY KEY NOT ENFORCED, shop STRING, pence INT) WITH ('bucket' = '2', 'changelog-producer' = 'input');
        CREATE TABLE totals (shop STRING PRIMARY KEY NOT ENFORCED, pence INT, n BIGINT) WITH ('bucket' = '2');
        CREATE TABLE shops (shop STRING PRIMARY KEY NOT ENFORCED, town STRING) WITH ('bucket' = '1', 'changelog-producer' = 'lookup');
        CREATE TABLE named (id INT PRIMARY KEY NOT ENFORCED, town STRING) WITH ('bucket' = '2');
        INSERT INTO shops VALUES ('big', 'Oban'), ('s1', 'Wick'), ('s2', 'Tain'), ('s4', 'Mull'), ('s7', 'Skye'), ('s8', 'Uig');
        CREATE TABLE clicks (id INT);
        CREATE TABLE copies (id INT)`);
      let round = 0;
      // Each round makes a shop of its own, changes an order of the last one's, and empties the one before.
      const change = () =>
        lake.query(`
          INSERT INTO orders VALUES (${++round}, 's${round}', ${round}), (${round - 1}, 's${round - 1}', 100), (1000, 'big', ${round}), (1001, 's${round}', 1);
          DELETE FROM orders WHERE id = ${round - 2};
          INSERT INTO clicks VALUES (${round}), (${round + 100})`);
      const rows = (query) => () => lake.query(`SELECT * FROM (${query}) ORDER BY 1`);
      const agree = async () => {
        await eventually(rows('SELECT * FROM totals'), rows(TOTALS));
        await eventually(rows('SELECT * FROM named'), rows(NAMED));
        await eventually(rows('SELECT * FROM copies'), rows(CLICKS));
      };
      const clusterConsumers = () => lake.query("SELECT * FROM `orders$consumers` WHERE consumer_id LIKE '%cluster%'");
      const start = async (options = {}) => {
        const runner = (await openLake({ warehouse, home })).lake;
        await runner.query(`USE CATALOG rest; ${JOBS}`, options);
        return runner;
      };

      await change();
      await change();
      const local = await start();
      await agree();
      await change();
      const notices = [];
      const away = await start({ on, onNotice: ({ message }) => notices.push(message) });
      for (const job of local.jobs) await assert.rejects(job.done, /has taken over/);
      await change();
      await agree();
      await eventually(
        async () => away.jobs.every(({ status }) => status.rows > 0 && status.commits > 0),
        () => true,
      );
      // With one consumer for both uses of the table, they cannot stop at different snapshots.
      assert.equal((await clusterConsumers()).length, 1);
      cluster.killTaskManager(1);
      await change();
      await agree();
      await Promise.all([change(), ...away.jobs.map((job) => job.stop())]);
      assert.deepEqual(
        away.jobs.map(({ status }) => status.state),
        ['stopped', 'stopped'],
      );
      assert.equal(notices.filter((notice) => /'totals' has rebuilt its state/.test(notice)).length, 1);

      await change();
      const back = await start();
      await change();
      await agree();
      await back.close();
      assert.deepEqual(await clusterConsumers(), []);
    });
  });
}
