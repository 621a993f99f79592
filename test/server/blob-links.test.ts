import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { test } from 'node:test';
import signUtils from 'ali-oss/lib/common/signUtils.js';
import { systemEnvironment } from '../../src/types/environment.ts';
import { openLake } from '../support/lake.ts';
import { OSS_KEYS, startOss } from '../support/oss.ts';
import { openServer } from '../support/server.ts';

const HINT = "/*+ OPTIONS('blob-as-descriptor' = 'true') */";
const urlOf = (table = "'default.t'", validity = "INTERVAL '5' MINUTE", prefix = '') =>
  `sys.${prefix}descriptor_to_presigned_url(${table}, b, ${validity})`;
const BLOBS = [randomBytes(10), randomBytes(2_500_000), Buffer.alloc(0), null];

async function fill(lake) {
  await lake.query('CREATE TABLE t (id INT, b BLOB); CREATE TABLE other LIKE t');
  await (await lake.table('t')).write(BLOBS.map((b, id) => ({ id, b })));
  await lake.query("INSERT INTO other VALUES (9, X'09')");
}

let skew = 0;
const { lake, api, reader, log } = await openServer({
  environment: { ...systemEnvironment, now: () => Date.now() + skew },
  logLevel: 'debug',
});
await fill(lake);

test('a URL gives exactly its blob without a token, until it expires, and is not logged', async () => {
  const urls = (await reader.rows(`SELECT ${urlOf()} FROM t ${HINT}`)).flat();
  assert.equal(urls.pop(), null);
  for (const [i, url] of urls.entries()) {
    assert.match(url, /\/blobs\/[\w-]+$/);
    assert.ok(BLOBS[i].equals(Buffer.from(await (await fetch(url)).arrayBuffer())));
  }
  const altered = urls[0].replace(/(?<=\/blobs\/.{50})./, (letter) => (letter === 'A' ? 'B' : 'A'));
  assert.equal((await fetch(altered)).status, 403);
  skew += 300_000;
  const late = await fetch(urls[0]);
  assert.deepEqual(
    [late.status, (await late.json()).error.message],
    [403, 'this URL has expired; run the query that made it again'],
  );
  assert.ok(log.some(({ route }) => route === '/blobs/*'));
  assert.ok(urls.every((url) => !JSON.stringify(log).includes(url.slice(-30))));
});

test('a row that fails is an error, or NULL with try_, and only where its value is needed', async () => {
  const both = `(SELECT * FROM t ${HINT} WHERE id = 0 UNION ALL SELECT * FROM other ${HINT} UNION ALL SELECT 10, X'00')`;
  assert.match((await api.failure(`SELECT ${urlOf()} FROM ${both} WHERE id = 9`)).message, /not from table .*\bt\b/);
  assert.match((await api.failure(`SELECT ${urlOf()} FROM t`)).message, /'blob-as-descriptor'/);
  const lenient = urlOf("'lake.default.t'", undefined, 'try_');
  assert.deepEqual(await api.rows(`SELECT id FROM ${both} WHERE ${lenient} IS NULL ORDER BY id`), [['9'], ['10']]);
  assert.deepEqual(await api.rows(`SELECT COUNT(CASE WHEN id = 0 THEN ${urlOf()} END) FROM ${both}`), [['1']]);
});

test('the table must be a literal of this catalog, and the validity positive whole seconds', async () => {
  for (const [call, message] of [
    [urlOf("''"), /as a literal/],
    [urlOf("'t'"), /as a literal/],
    [urlOf("'elsewhere.default.t'"), /as a literal/],
    [urlOf('CAST(id AS STRING)'), /as a literal/],
    [urlOf("'default.gone'", undefined, 'try_'), /gone/],
    [urlOf(undefined, "INTERVAL '0' SECOND"), /whole seconds/],
    [urlOf(undefined, "INTERVAL '1.5' SECOND"), /whole seconds/],
    [urlOf(undefined, "INTERVAL '8' DAY"), /7 days/],
    [urlOf(undefined, "INTERVAL '1' MONTH"), /cannot apply/],
  ])
    assert.match((await api.failure(`SELECT ${call} FROM t ${HINT}`)).message, message, call);
  await assert.rejects(lake.query(`SELECT ${urlOf()} FROM t ${HINT}`), /through 'lochan serve'/);
});

test('a streaming query makes URLs as rows arrive', async () => {
  const events = api.follow(`SELECT id, ${urlOf("'default.other'")} FROM other ${HINT}`, { streaming: true });
  for await (const { changes = [], error } of events) {
    assert.equal(error, undefined);
    for (const [, id, url] of changes) {
      assert.deepEqual([...Buffer.from(await (await fetch(url)).arrayBuffer())], [Number(id)]);
      if (id === '7') return;
      await lake.query("INSERT INTO other VALUES (7, X'07')");
    }
  }
  assert.fail('the stream ended');
});

test('behind a proxy, URLs start with the public one', async () => {
  const proxied = await openServer({ warehouse: lake.session.warehouse, publicUrl: 'https://lake.example/data/' });
  assert.match(
    (await proxied.api.rows(`SELECT ${urlOf()} FROM t ${HINT} LIMIT 1`))[0][0],
    /^https:\/\/lake.example\/data\/blobs\//,
  );
});

test("on OSS a URL leads to a copy of the blob, under the signature that Alibaba's SDK makes", async () => {
  const oss = await startOss();
  const { lake } = await openLake({ warehouse: 'oss://lake/a b', warehouseOptions: oss.options });
  await fill(lake);
  const [{ url }] = await lake.query(`SELECT ${urlOf()} AS url FROM t ${HINT} LIMIT 1`);
  const { pathname, searchParams } = new URL(url);
  const key = decodeURIComponent(pathname).slice('/lake/'.length);
  assert.deepEqual(
    [...oss.objects.keys()].filter((name) => name.includes('_bloburl_')),
    [key],
  );
  assert.deepEqual(oss.objects.get(key).bytes, BLOBS[0]);
  const { 'x-oss-signature': signature, ...queries } = Object.fromEntries(searchParams);
  const time = queries['x-oss-date'];
  const canonical = signUtils.getCanonicalRequest('GET', { headers: {}, queries }, 'lake', key, []);
  const text = signUtils.getStringToSign('cn-hangzhou', time, canonical);
  assert.equal(signature, signUtils.getSignatureV4(OSS_KEYS.secret, time.slice(0, 8), 'cn-hangzhou', text));
  assert.equal(queries['x-oss-expires'], '300');
});
