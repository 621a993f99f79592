// Follows docs/from-flink/takeover.md, with its query and its pipeline, from a real Flink job while MySQL keeps changing.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { missingForMysql } from '../../scripts/mysql/install.ts';
import { missingForFlink } from '../../scripts/peers/flink.ts';
import { mavenJar } from '../../scripts/peers/maven.ts';
import { projectPath, scratchFolder } from '../support/folders.ts';
import { openLake } from '../support/lake.ts';
import { loginOf, sharedMysql } from '../support/mysql.ts';
import { needs } from '../support/needs.ts';

const guide = readFileSync(projectPath('docs/from-flink/takeover.md'), 'utf8');
const blockOf = (language) => guide.match(new RegExp(`\`\`\`${language}.*\n([^]*?)\`\`\``))[1];

const COLUMNS = 'id BIGINT, status STRING, amount DECIMAL(12, 2), placed TIMESTAMP(3), PRIMARY KEY (id) NOT ENFORCED';
const ROWS = 1000;

/** The peer has no logger. This one comes before its own in the search for one. */
async function loggingOptions() {
  const jars = [await mavenJar('org.slf4j:slf4j-api:1.7.36'), await mavenJar('org.slf4j:slf4j-simple:1.7.36')];
  return `-Xbootclasspath/a:${jars.join(':')} -XX:TieredStopAtLevel=1`;
}

async function startFlink(t, mysql, warehouse) {
  const options = {
    connector: 'mysql-cdc',
    ...loginOf(mysql),
    'database-name': 'shop',
    'table-name': 'orders',
    'server-time-zone': 'UTC',
  };
  const script = `
    SET 'execution.runtime-mode' = 'streaming';
    SET 'execution.checkpointing.interval' = '500 ms';
    SET 'heartbeat.timeout' = '1 h';
    CREATE TEMPORARY TABLE source (${COLUMNS}) WITH (${Object.entries(options).map(([key, value]) => `'${key}' = '${value}'`)});
    CREATE DATABASE shop;
    CREATE TABLE shop.orders (${COLUMNS}) WITH ('bucket' = '2');
    INSERT INTO shop.orders SELECT * FROM source;`;
  const file = join(scratchFolder({ 'job.sql': script }), 'job.sql');
  const env = { ...process.env, JAVA_OPTS: await loggingOptions() };
  const child = spawn(projectPath('peers/mysql-cdc/flink-sql'), ['--warehouse', warehouse, file], { env });
  t.after(() => child.kill('SIGKILL'));
  const flink = { child, log: '' };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (flink.log += text));
  return flink;
}

describe('taking over from Flink', needs([...missingForFlink(), ...missingForMysql('8.0')]), () => {
  const mysql = sharedMysql({ version: '8.0' });

  test('Lochan resumes at its position, in its table', async (t) => {
    await mysql.query(`CREATE DATABASE shop; USE shop;
      CREATE TABLE orders (id BIGINT PRIMARY KEY, status VARCHAR(9), amount DECIMAL(12, 2), placed DATETIME(3));
      INSERT INTO orders WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < ${ROWS})
        SELECT n, 'new', n / 4, NOW(3) FROM r`);
    // No row changes twice, so a change that is missed stays missed.
    let changes = 0;
    const change = (n = ++changes) =>
      mysql.query(`BEGIN; UPDATE orders SET status = 'paid' WHERE id = ${n}; DELETE FROM orders WHERE id = ${ROWS - n};
        INSERT INTO orders VALUES (${ROWS + n}, 'late', 1.5, NOW(3)); COMMIT`);
    const { lake, warehouse } = await openLake();
    const flink = await startFlink(t, mysql, warehouse);
    const positionAt = (checkpoint) =>
      flink.log.match(`Binlog offset .*on checkpoint ${checkpoint}: .*gtids=([^,}]+)`)?.[1];
    const lastCheckpoint = async () => (await lake.query(blockOf('sql')))[0].checkpoint;
    while (changes < 3 || !positionAt(await lastCheckpoint())) {
      assert.equal(flink.child.exitCode, null, flink.log.slice(-3000));
      if (positionAt('\\d+')) await change();
      await setTimeout(300);
    }
    await change();
    flink.child.kill('SIGKILL');
    await once(flink.child, 'close');
    await change();

    const { password, ...login } = loginOf(mysql);
    await lake.secrets.set('mysql.password', password);
    const variables = { ...login, warehouse, gtids: positionAt(await lastCheckpoint()) };
    const verify = () => lake.verifyPipeline(blockOf('yaml'), { variables });
    assert.equal((await verify()).equal, false);
    const job = await lake.runPipeline(blockOf('yaml'), { variables, once: true });
    await job.done;
    assert.ok(job.status.rows <= changes * 3, 'nothing is copied again');
    assert.equal((await verify()).equal, true);
    assert.deepEqual(
      await lake.query('SELECT status, CAST(COUNT(*) AS INT) AS n FROM shop.orders GROUP BY status ORDER BY 1'),
      [
        { status: 'late', n: changes },
        { status: 'new', n: ROWS - 2 * changes },
        { status: 'paid', n: changes },
      ],
    );
  });
});
