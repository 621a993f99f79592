// A scan that the disk cache cannot hold is downloaded and read in waves.
import assert from 'node:assert/strict';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { numbers } from '../../scripts/statements.ts';
import { DiskCache } from '../../src/storage/cache/disk-cache.ts';
import { scratchFolder } from '../support/folders.ts';
import { recordedRows } from '../support/lake.ts';
import { objectLakes } from '../support/object-lake.ts';
import { Objects } from '../support/object-store.ts';

const LIMIT = 2 ** 19;
// The engine then has one place for a query.
const lakeOn = objectLakes({ memory: 2 ** 29 });
const objects = new Objects();
const COLUMNS = `k BIGINT, p INT, s STRING, b BYTES, d DECIMAL(30, 2), t TIMESTAMP(3), f BOOLEAN,
  r ROW<a ARRAY<STRING>, m MAP<STRING, INT>>`;
const rows = (salt) => `SELECT n, CAST(n / 2000 AS INT),
  CASE MOD(n, 4) WHEN 0 THEN CAST(NULL AS STRING) WHEN 1 THEN 'é' ELSE SHA256('${salt}' || CAST(n AS STRING)) || '✓' END,
  CAST(MD5(CAST(n AS STRING)) AS BYTES), NULLIF(n, 7) * 1.25, TIMESTAMP '2024-01-01 00:00:00', MOD(n, 3) = 0,
  ROW(ARRAY['${salt}', CAST(n AS STRING)], MAP['n', CAST(n AS INT)]) FROM numbers`;

before(() =>
  lakeOn(objects).query(`${numbers('numbers', 48_000)};
    CREATE TABLE log (${COLUMNS}) PARTITIONED BY (p);
    CREATE TABLE keyed (${COLUMNS}, PRIMARY KEY (p, k) NOT ENFORCED) PARTITIONED BY (p);
    INSERT INTO log ${rows('a')};
    INSERT INTO keyed ${rows('a')};
    INSERT INTO keyed ${rows('b')} WHERE MOD(n, 10) = 2;
    DELETE FROM keyed WHERE MOD(k, 10) = 3`),
);

/** A lake with a small cache, and the most bytes that were ever in that. */
function cramped(onRequest = () => undefined) {
  const folder = scratchFolder();
  const seen = { bytes: 0 };
  const lake = lakeOn(
    objects,
    (name, path) => {
      const bytes = readdirSync(folder).reduce((sum, file) => sum + 512 * statSync(join(folder, file)).blocks, 0);
      seen.bytes = Math.max(seen.bytes, bytes);
      return onRequest(name, path);
    },
    new DiskCache(folder, LIMIT),
  );
  return { lake, seen };
}

test('it gives the rows of a scan that fits, within the limit', async () => {
  const stored = [...objects.files].filter(([path]) => path.includes('/log/'));
  assert.ok(stored.reduce((sum, [, { bytes }]) => sum + bytes.length, 0) > 2 * LIMIT);
  const roomy = lakeOn(objects);
  for (const sql of [
    'SELECT * FROM log',
    'SELECT * FROM keyed ORDER BY k',
    "SELECT k, b FROM keyed WHERE s LIKE 'ab%' OR d IS NULL ORDER BY k",
    'WITH v AS (SELECT s, b FROM log) SELECT COUNT(*), MAX(x.s), MIN(y.b) FROM v x JOIN v y ON x.b = y.b',
  ]) {
    const { lake, seen } = cramped();
    assert.deepEqual(await recordedRows(lake, sql), await recordedRows(roomy, sql), sql);
    if (!sql.includes('JOIN')) assert.ok(seen.bytes <= LIMIT, `${seen.bytes} bytes for ${sql}`);
  }
});

test('a later wave can fail the query, or be cancelled', async () => {
  const sql = 'SELECT MAX(s), MAX(b) FROM log';
  const atLastFile = (act) => (name, path) => (name === 'streamRange' && path.includes('/p=23/') ? act() : undefined);
  const failing = cramped(atLastFile(() => Promise.reject(new Error('the line is down'))));
  await assert.rejects(failing.lake.query(sql), /the line is down/);
  const stop = new AbortController();
  const stalled = cramped(atLastFile(() => new Promise(() => stop.abort())));
  await assert.rejects(stalled.lake.query(sql, { signal: stop.signal }), { kind: 'cancelled' });
  assert.deepEqual(await recordedRows(stalled.lake, 'SELECT COUNT(*) FROM log WHERE p = 1'), ['[2000]']);
});
