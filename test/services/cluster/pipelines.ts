import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { parse } from 'yaml';
import { finish, startCli } from '../../support/cli.ts';
import { scratchFolder } from '../../support/folders.ts';
import { openLake } from '../../support/lake.ts';
import { loginOf, needsMysql80, pipelineFrom, sharedMysql } from '../../support/mysql.ts';

const KINDS = `id INT PRIMARY KEY, flag TINYINT(1), huge BIGINT UNSIGNED, wide DECIMAL(50, 10), ratio FLOAT(7, 2), bits BIT(12), y YEAR,
  d DATE, t TIME(3), dt DATETIME(6), ts TIMESTAMP(3) NULL, code CHAR(5), body TEXT, raw VARBINARY(9), size ENUM('s', 'm,l'),
  tags SET('a', 'b'), doc JSON, spot POINT`;
const kindsOf = (id) => `
  (${id}, 7, 18446744073709551615, 0.0000000001, 0.1, b'101000000011', 2024, '0044-03-15', '12:34:56.789', '1969-12-31 23:59:59.000001',
    '2024-03-10 02:30:00.120', 'ab', 'é😀', x'00ff', 'm,l', '', '{"b": [1, 2.5], "a": "x"}', POINT(1, 2)),
  (${id + 1}, 0, 0, -5, NULL, NULL, 0, '0000-00-00', NULL, NULL, '0000-00-00 00:00:00', '', '', '', NULL, 'a,b', NULL, NULL)`;

const RULES = String.raw`
route:
  - source-table: shop.orders_[0-9]
    sink-table: shop.orders
transform:
  - source-table: shop.orders_[0-9]
    projection: \*, __table_name__ AS origin, CAST(note AS INT) AS code, DATE_FORMAT(placed, 'yyyy-MM-dd HH:mm:ss.SSS') AS clock
    filter: status LIKE '^(new|paid)'
    primary-keys: origin, id
    table-options: bucket=2
pipeline:
  name: shop
  parallelism: 2
  local-time-zone: Asia/Kolkata
  execution.checkpointing.interval: 1 s
`;

async function eventually(isDone, job) {
  for (const deadline = Date.now() + 180_000; Date.now() < deadline && !(await isDone()); )
    await Promise.race([setTimeout(500), job.done]);
}

const hasCopied = ({ status }) => status.caughtUp && status.copies.every(({ done }) => done);

export function pipelineTests(cluster) {
  describe('pipelines', needsMysql80, () => {
    const mysql = sharedMysql({ version: '8.0', args: ['--default-time-zone=+08:00', '--sql-mode='] });

    test('one moves under load from its exact position, resumes from a savepoint, and verifies', async (t) => {
      const on = cluster.gateway;
      await mysql.query(`CREATE DATABASE shop; USE shop;
        CREATE TABLE orders_1 (id INT PRIMARY KEY, status VARCHAR(9), note VARCHAR(9), placed TIMESTAMP(3) DEFAULT NOW(3));
        CREATE TABLE orders_2 LIKE orders_1;
        CREATE TABLE clicks (n INT);
        CREATE TABLE kinds (${KINDS});
        INSERT INTO kinds VALUES ${kindsOf(1)}`);
      // A click that is taken twice, or not at all, stays so.
      let n = 0;
      const change = (table = `orders_${1 + (++n % 2)}`) =>
        mysql.query(`BEGIN; INSERT INTO clicks VALUES (${n});
          INSERT INTO ${table} (id, status, note) VALUES (${n}, 'new', '${n % 3 ? n : 'none'}');
          UPDATE ${table} SET status = '${n % 3 ? 'paid' : 'void'}' WHERE id = ${n - 2};
          UPDATE ${table} SET id = -id WHERE id = ${n - 4} AND id % 5 = 0;
          DELETE FROM ${table} WHERE id = ${n - 6} AND id % 7 = 0; COMMIT`);
      const { lake, warehouse, home } = await openLake();
      const evolving = pipelineFrom(mysql, warehouse) + RULES;
      const yaml = `${evolving}  schema.change.behavior: IGNORE\n`;
      const start = async (text, options = {}) => {
        const job = await (await openLake({ warehouse, home })).lake.runPipeline(text, options);
        t.after(() => job.stop().catch(() => undefined));
        return job;
      };
      let isLoaded = true;
      const load = (async () => {
        for (; isLoaded; await setTimeout(30)) await change();
      })();
      t.after(() => (isLoaded = false));

      const local = await start(evolving);
      await eventually(() => hasCopied(local) && local.status.rows > 30, local);
      const file = join(scratchFolder({ 'shop.yaml': evolving }), 'shop.yaml');
      const { stderr } = await finish(startCli(['run', file, '--on', on], warehouse));
      assert.match(stderr, /following schema changes.*LENIENT.*'schema-change.enabled: false'/);
      assert.ok(stderr.includes(`lochan export ${file} shop.flink.yaml --warehouse ${warehouse}\n`), stderr);
      assert.equal(local.status.state, 'running');
      const away = await start(yaml, { on });
      await assert.rejects(Promise.race([local.done, away.done]), /has taken over/);
      await mysql.query(`INSERT INTO kinds VALUES ${kindsOf(3)}`);
      const clicks = async () => Number((await lake.query('SELECT COUNT(*) AS n FROM shop.clicks'))[0].n);
      const atMove = n;
      await eventually(async () => (await clicks()) > atMove + 10, away);
      await assert.rejects(lake.verifyPipeline(yaml, { repair: true }), /a repair while the job runs on the cluster/);
      await away.stop();
      await assert.rejects((await start(yaml)).done, /has moved to the cluster/);

      const notices = [];
      const resumed = await start(yaml, { on, onNotice: ({ message }) => notices.push(message) });
      isLoaded = false;
      await load;
      await change();
      await eventually(async () => (await clicks()) >= n, resumed);
      // Each sink has a reader of its own, which may be behind that of the clicks.
      const isEqual = async () => (await lake.verifyPipeline(yaml)).tables.every(({ status }) => status === 'equal');
      await eventually(isEqual, resumed);
      await resumed.stop();
      assert.match(notices[0], /'shop' has resumed on the cluster/);
      const { tables } = await lake.verifyPipeline(yaml);
      assert.deepEqual(
        tables.map(({ table, status, differences }) => [table, status, differences]),
        ['shop.clicks', 'shop.kinds', 'shop.orders'].map((table) => [table, 'equal', []]),
      );
    });

    test('an export starts at the exact position, states the defaults, and fences the job off', async (t) => {
      await mysql.query('CREATE DATABASE web; CREATE TABLE web.hits (n INT); INSERT INTO web.hits VALUES (1), (2)');
      const { lake, warehouse, home } = await openLake();
      await lake.secrets.set('mysql', mysql.password);
      const source = { tables: 'web.hits', password: '${secret_values.mysql}', 'scan.reread.max-rows': '5' };
      const yaml = pipelineFrom(mysql, warehouse, source);
      const local = await (await openLake({ warehouse, home })).lake.runPipeline(yaml);
      t.after(() => local.stop().catch(() => undefined));
      await eventually(() => hasCopied(local) && local.status.rows === 2, local);
      await assert.rejects(lake.exportPipeline(yaml), /web.hits, which has no primary key.*'ignore-delete'/);
      await lake.query("ALTER TABLE web.hits SET ('ignore-delete' = 'true')");
      await assert.rejects(lake.exportPipeline(`${yaml}pipeline:\n  route-mode: FIRST_MATCH`), /3\.5, FIRST_MATCH/);
      assert.equal(local.status.state, 'running');

      const [{ gtids }] = await mysql.query('SELECT @@gtid_executed AS gtids');
      const exported = await lake.exportPipeline(yaml);
      await mysql.query('INSERT INTO web.hits VALUES (3); ALTER TABLE web.hits ADD page TEXT');
      await assert.rejects(local.done, /has taken over/);
      await assert.rejects((await lake.runPipeline(yaml)).done, /has moved to Flink CDC/);
      assert.equal(await lake.exportPipeline(yaml), exported);
      const written = parse(exported);
      assert.equal(written.source['scan.startup.specific-offset.gtid-set'], gtids);
      assert.equal(written.source.password, mysql.password);
      assert.equal(written.source['debezium.decimal.handling.mode'], 'string');
      assert.equal(written.source['scan.reread.max-rows'], undefined);
      assert.equal(written.pipeline['schema.change.behavior'], 'LENIENT');
      assert.deepEqual(written.sink, {
        type: 'paimon',
        'catalog.properties.metastore': 'filesystem',
        'catalog.properties.warehouse': warehouse,
      });
    });

    test('an export refuses what Flink CDC would fail at or get wrong', async () => {
      await mysql.query(`CREATE DATABASE cdc; CREATE TABLE cdc.t (id INT PRIMARY KEY, v INT, tags SET('a'), ratio FLOAT(7, 2),
        size ENUM('s', 'm,l'), note TEXT, price DECIMAL(9, 2), seen TIMESTAMP NULL DEFAULT 0)`);
      const { lake, warehouse } = await openLake();
      const exported = (...lines) =>
        lake.exportPipeline(
          `${pipelineFrom(mysql, warehouse, { tables: 'cdc.t' })}transform:\n  - ${['source-table: cdc.t', ...lines].join('\n    ')}`,
        );
      for (const [lines, message] of [
        [['filter: id > 0'], /'tags' of cdc.t, a SET/],
        [['projection: id, ratio * 2 AS twice'], /'ratio' of cdc.t, a FLOAT/],
        [['projection: id, size'], /'size' of cdc.t, an ENUM/],
        [['projection: id, CONCAT(note, UUID()) AS loud'], /text that may be NULL/],
        [['projection: id, price * 2 AS twice'], /arithmetic on a DECIMAL/],
        [['projection: id, seen'], /'seen' of cdc.t, whose default is zero/],
        [['projection: id, CAST(id AS BIGINT) AS big', 'filter: big = 1'], /comparing BIGINT with INT/],
        [['projection: id, v', 'filter: v > 0'], /a filter on 'v'/],
        [['projection: id, v + 1 AS w', 'filter: w > 0'], /a filter on 'v'/],
        [['projection: id, v + 1 AS w', 'primary-keys: w'], /a key with 'v'/],
        [['projection: id, v', 'primary-keys: v, id'], /a key with 'v'/],
      ])
        await assert.rejects(exported(...lines), { kind: 'unsupported', message });
      const steady = [
        "projection: id, CONCAT(COALESCE(note, ''), '!') AS loud, note || '?' AS shy, __table_name__ AS origin",
        "filter: CAST(id AS string) <> 'AS STRING)'",
        'primary-keys: origin, id',
      ];
      const [rule] = parse(await exported(...steady)).transform;
      assert.match(rule.projection, /, CASE WHEN `note` IS NOT NULL THEN note \|\| '\?' END AS shy,/);
      assert.equal(rule.filter, "CAST(id AS VARCHAR) <> 'AS STRING)'");
    });

    test('what would lose its meaning is refused by name, before a table is made', async () => {
      await mysql.query(`CREATE DATABASE odd; CREATE TABLE odd.a (id INT PRIMARY KEY, v INT); CREATE TABLE odd.b (id BIGINT PRIMARY KEY);
        CREATE TABLE odd.child (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES odd.a (id) ON DELETE CASCADE);
        CREATE TABLE odd.keyless (v INT); CREATE TABLE odd.quoted (\`a\`\`b\` INT PRIMARY KEY)`);
      const { lake, warehouse } = await openLake();
      const rule = (...lines) =>
        `transform:\n  - source-table: odd.a\n${lines.map((line) => `    ${line}\n`).join('')}`;
      for (const [tables, rules, message] of [
        ['odd.a', rule('converter-after-transform: SOFT_DELETE'), /SOFT_DELETE/],
        ['odd.a', rule('projection: id, op_ts'), /op_ts/],
        ['odd.a', rule('filter: RAND() < 0.5'), /clock or on chance/],
        ['odd.a', rule('filter: v > 0', 'table-options: sequence.field=v'), /more than the last state/],
        ['odd.a', rule("projection: id, BTRIM(' a') AS a"), /function BTRIM/],
        ['odd.[ab]', 'route:\n  - source-table: odd.[ab]\n    sink-table: odd.ab', /shards whose columns/],
        ['odd.child', '', /foreign key/],
        ['odd.keyless', '', /first copy of odd.keyless/],
        ['odd.quoted', '', /backquote/],
      ]) {
        const yaml = pipelineFrom(mysql, warehouse, { tables, 'schema-change.enabled': 'false' }) + rules;
        const job = await lake.runPipeline(yaml, { on: cluster.gateway });
        await assert.rejects(job.done, { kind: 'unsupported', message });
      }
      assert.doesNotMatch(JSON.stringify(await lake.query('SHOW DATABASES')), /odd/);
    });

    test('a CTAS makes its table here and its first copy there', async (t) => {
      await mysql.query(`CREATE DATABASE crm; CREATE TABLE crm.kinds (${KINDS}, micros TIMESTAMP(6) DEFAULT NOW(6));
        INSERT INTO crm.kinds VALUES ${kindsOf(1).replace(/\)(,\n|$)/g, ', DEFAULT)$1')}`);
      // Flink's first copy cannot tell the zero year from 2000.
      await mysql.query('UPDATE crm.kinds SET y = 2000 WHERE y = 0');
      const { lake } = await openLake();
      const login = Object.entries(loginOf(mysql)).map(([key, value]) => `'${key}' = '${value}'`);
      await lake.query(`CREATE CATALOG mysql WITH ('type' = 'mysql', ${login});
        SET 'execution.checkpointing.interval' = '1 s'; SET 'table.local-time-zone' = 'UTC'`);
      const copy = (name, hint = '') =>
        `CREATE TABLE ${name} AS TABLE mysql.crm.kinds ${hint} ADD COLUMN (twice AS id * 2 FIRST, origin STRING METADATA FROM 'table_name')`;
      const on = { on: cluster.gateway };
      await assert.rejects(lake.query(copy('there'), on), /following schema changes.*schema-change.enabled/);
      await lake.query(copy('there', "/*+ OPTIONS('schema-change.enabled' = 'false') */"), on);
      const [job] = lake.jobs;
      t.after(() => job.stop().catch(() => undefined));
      await lake.query(copy('here'), { once: true });
      const rows = (table) => lake.query(`SELECT * FROM ${table} ORDER BY id`);
      await eventually(async () => (await rows('there')).length === 2, job);
      assert.deepEqual(await rows('there'), await rows('here'));
    });
  });
}
