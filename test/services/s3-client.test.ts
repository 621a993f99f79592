import '../../scripts/no-cloud.ts';
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { describe, it } from 'node:test';
import { sequentialRoundTrips } from '../../scripts/s3/proxy.ts';
import { S3_KEYS, S3_READER_KEYS, s3OptionsAt } from '../../scripts/s3/server.ts';
import { readRange } from '../../src/storage/remote/client.ts';
import { openClient } from '../../src/storage/remote/clients.ts';
import { localFile, namesIn, remoteContract, text } from '../support/remote-contract.ts';
import { needsS3, sharedS3 } from '../support/s3.ts';
import { hastyEnvironment } from '../support/stand-in.ts';

describe('the S3 client', needsS3, () => {
  const s3 = sharedS3();
  const clientOf = (location, options, environment = hastyEnvironment()) =>
    openClient(location, async () => options, environment);

  async function open(more = {}) {
    const [root, proxy] = [s3.freshFolder(), await s3.proxy()];
    /** The next requests that match meet the faults, one each. */
    const spoil = (matches, ...faults) => {
      proxy.inject = (request) => (matches(request) ? faults.shift() : undefined);
      return faults;
    };
    return { root, proxy, spoil, client: await clientOf(root, { ...proxy.options, ...more }) };
  }

  remoteContract(open);

  it('pages through more than a thousand names', async () => {
    const root = s3.freshFolder();
    const client = await clientOf(root, s3.options);
    const names = Array.from({ length: 1010 }, (_, i) => `p=${i} +%`);
    await Promise.all(names.map((name) => client.replace(`${root}/${name}`, text(''))));
    assert.deepEqual(await namesIn(client, root), names.toSorted());
    await client.deleteTree(root);
    assert.deepEqual(await client.list(root), []);
  });

  it('uploads and copies in parts through faults', async () => {
    const { client, root, spoil, proxy } = await open({ 's3.multipart.size': '5 mb' });
    const bytes = randomBytes(41 * 2 ** 20);
    const left = spoil(
      ({ query, method }) => query.partNumber === '2' || (method === 'POST' && query.uploadId),
      'reset',
      'late-error',
      undefined,
      'lost-reply',
    );
    await client.write(`${root}/big`, localFile(bytes));
    await client.moves.copy(`${root}/big`, `${root}/copy`, bytes.length);
    assert.equal(left.length, 0);
    assert.equal(proxy.requests.filter(({ query }) => 'uploads' in query).length, 2);
    assert.ok((await client.read(`${root}/copy`))!.equals(bytes));
  });

  it('reads through every kind of fault', async () => {
    const { client, root, spoil } = await open({ 's3.connection.timeout': '1 s' });
    const bytes = randomBytes(200_000);
    await client.replace(`${root}/f`, bytes);
    const left = spoil(() => true, 'error', 'slow-down', 'reset', 'stall', 'cut-body', 'lost-reply');
    assert.ok(
      (await readRange(client, `${root}/f`, { offset: 10, length: 150_000 }))!.equals(bytes.subarray(10, 150_010)),
    );
    assert.equal(left.length, 0);
  });

  it('knows its own creation after a lost reply, and never calls a doubtful one taken', async () => {
    const { client, root, spoil } = await open({ 's3.retry.limit': '2' });
    const create = (name, ...faults) => {
      spoil(({ method, key }) => method === 'PUT' && key.endsWith(`/${name}`), ...faults);
      return client.createIfAbsent(`${root}/${name}`, text('the same bytes'));
    };
    assert.equal(await create('a', 'lost-reply'), 'created');
    assert.equal(await create('b', 'late-error', 'reset'), 'created');
    assert.equal(await create('c', 'reset'), 'created');
    assert.equal(await create('a', 'slow-down'), 'taken');
    assert.equal(await create('a', 'lost-reply'), 'unknown');
    assert.equal(await create('d', 'lost-reply', 'error', 'error'), 'unknown');
    await assert.rejects(create('e', 'slow-down', 'slow-down', 'slow-down'), { kind: 'unavailable' });
    assert.deepEqual(await namesIn(client, root), ['a', 'b', 'c', 'd']);
  });

  it('tests the condition once, and then creates in one request', async () => {
    const { client, root, proxy } = await open();
    await client.createIfAbsent(`${root}/1`, text('x'));
    assert.ok(sequentialRoundTrips(proxy.requests) <= 4);
    proxy.requests.length = 0;
    await client.write(`${root}/data`, text('x'));
    await client.createIfAbsent(`${root}/2`, text('x'));
    assert.deepEqual(
      proxy.requests.map(({ method }) => method),
      ['PUT', 'PUT'],
    );
  });

  it('refuses to commit to a store that ignores the condition, and still reads it', async () => {
    const { client, root, proxy } = await open();
    await (await clientOf(root, s3.options)).replace(`${root}/snapshot-1`, text('first'));
    proxy.inject = () => 'ignore-condition';
    await assert.rejects(client.createIfAbsent(`${root}/snapshot-1`, text('second')), {
      kind: 'unsupported',
      message: /does not keep to 'if-none-match'/,
    });
    assert.equal(String(await client.read(`${root}/snapshot-1`)), 'first');
    assert.deepEqual(await namesIn(client, root), ['snapshot-1']);
  });

  it('names what is wrong, whatever the request', async () => {
    const withKeys = (keys) => s3OptionsAt(s3.endpoint, { ...S3_KEYS, ...keys });
    for (const [bucket, options, message] of [
      ['lake', withKeys({ secret: 'wr0ng' }), /credentials are wrong \(SignatureDoesNotMatch\). Check 's3.access-key'/],
      ['lake', withKeys({ keyId: 'wr0ng' }), /credentials are wrong \(InvalidAccessKeyId\)/],
      ['nowhere', s3.options, /the bucket 'nowhere' does not exist/],
    ]) {
      for (const method of ['read', 'status', 'list', 'makeFolder']) {
        const client = await clientOf(`s3://${bucket}`, options);
        await assert.rejects(client[method](`s3://${bucket}/f`), { kind: 'invalid', message });
      }
    }
    const reader = await clientOf('s3://lake', withKeys(S3_READER_KEYS));
    await assert.rejects(reader.createIfAbsent('s3://lake/f', text('x')), /access is denied/);
    await assert.rejects(reader.write('s3://lake/f', localFile(Buffer.alloc(20 * 2 ** 20))), /access is denied/);
  });

  it('works with a clock that is an hour slow', async () => {
    const root = s3.freshFolder();
    const client = await clientOf(root, s3.options, hastyEnvironment({ now: () => Date.now() - 3_600_000 }));
    assert.equal(await client.status(`${root}/f`), undefined);
    assert.equal(await client.createIfAbsent(`${root}/f`, text('x')), 'created');
  });
});
