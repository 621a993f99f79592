import '../../scripts/no-cloud.ts';
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { describe, it } from 'node:test';
import { inspect } from 'node:util';
import { freePort, LOOPBACK } from '../../scripts/peers/servers.ts';
import { S3_KEYS, s3OptionsAt } from '../../scripts/s3/server.ts';
import { addressOf } from '../../src/storage/remote/address.ts';
import { readRange } from '../../src/storage/remote/client.ts';
import { openClient } from '../../src/storage/remote/clients.ts';
import { s3Dialect } from '../../src/storage/remote/s3/dialect.ts';
import { signForAws } from '../../src/storage/remote/s3/signature.ts';
import { text } from '../support/remote-contract.ts';
import { hastyEnvironment, standIn, xmlError } from '../support/stand-in.ts';

const FILE = 's3://lake/f';

/** A client of a server that gives the replies in turn, and the last one from then on. */
async function scripted(replies, more = {}, environment = hastyEnvironment()) {
  const server = await standIn((request) => {
    const reply = replies.length > 1 ? replies.shift() : replies[0];
    return typeof reply === 'function' ? reply(request) : reply;
  });
  const options = { ...s3OptionsAt(server.endpoint), ...more };
  return { ...server, environment, client: await openClient(FILE, async () => options, environment) };
}

describe('requests to S3', () => {
  it("are signed as in the example of Amazon's reference", () => {
    const place = { host: 'examplebucket.s3.amazonaws.com', path: '/test.txt', query: {}, region: 'us-east-1' };
    const request = { ...place, method: 'GET', headers: { range: 'bytes=0-9' }, time: Date.UTC(2013, 4, 24) };
    const keys = { keyId: 'EXAMPLE', secret: 'wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY' };
    assert.match(
      signForAws(request, keys, 's3').authorization,
      /=f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41$/,
    );
  });

  it('back off further each time, longer when throttled, and then give up', async () => {
    const slowDown = xmlError(503, 'SlowDown');
    const replies = [
      xmlError(500, 'InternalError'),
      { status: 502, body: '<html>' },
      'cut',
      slowDown,
      { status: 429, headers: { 'retry-after': '7' } },
      slowDown,
    ];
    const { client, environment, requests } = await scripted(
      replies,
      { 's3.retry.limit': '7' },
      hastyEnvironment({ random: () => 1 }),
    );
    await assert.rejects(client.read(FILE), {
      kind: 'unavailable',
      message: /cannot read s3:\/\/lake\/f: .* answered SlowDown/,
    });
    assert.deepEqual(environment.pauses, [50, 100, 200, 2000, 7000, 5000, 5000]);
    assert.equal(requests.length, 8);
  });

  it('follow the region and the clock that S3 names', async () => {
    const date = 'Wed, 01 Jan 2031 00:00:00 GMT';
    const replies = [
      xmlError(400, 'AuthorizationHeaderMalformed', '<Region>eu-west-1</Region>'),
      xmlError(403, 'RequestTimeTooSkewed', '', { date }),
      { body: 'x' },
    ];
    const { client, requests } = await scripted(replies);
    assert.equal(String(await client.read(FILE)), 'x');
    await client.read(FILE);
    assert.equal(requests.length, 4);
    assert.match(requests[3].headers.authorization, /\/20310101\/eu-west-1\/s3\//);
  });

  it('repeat a creation that met another in flight, and take no doubt from throttling', async () => {
    const probe = [{}, xmlError(412, 'PreconditionFailed')];
    const replies = [
      xmlError(409, 'ConditionalRequestConflict'),
      xmlError(503, 'SlowDown'),
      xmlError(412, 'PreconditionFailed'),
    ];
    const { client } = await scripted([
      ...probe,
      ({ method }) => (method === 'DELETE' ? { status: 204 } : replies.shift()),
    ]);
    assert.equal(await client.createIfAbsent(FILE, text('x')), 'taken');
    assert.equal(replies.length, 0);
  });

  it('refuse a store that rejects the condition', async () => {
    const { client } = await scripted([xmlError(501, 'NotImplemented')]);
    await assert.rejects(client.createIfAbsent(FILE, text('x')), { kind: 'unsupported', message: /if-none-match/ });
  });

  it('cut a range out of the whole object, where the store sends that', async () => {
    const { client } = await scripted([{ body: '0123456789' }]);
    assert.equal(String(await readRange(client, FILE, { offset: 7, length: 5 })), '789');
  });

  it('leave connections for small requests, and can be cancelled', async () => {
    const { client, requests } = await scripted(
      [({ headers }) => (headers.range ? new Promise(() => {}) : { body: 'x' })],
      { 's3.connection.maximum': '4' },
    );
    const stop = new AbortController();
    const reads = Array.from({ length: 10 }, () =>
      readRange(client, FILE, { offset: 0, length: 2 ** 20 }, stop.signal).catch(({ kind }) => kind),
    );
    while (requests.filter(({ headers }) => headers.range).length < 3)
      assert.equal(String(await client.read(FILE)), 'x');
    assert.equal(String(await client.read(FILE)), 'x');
    stop.abort();
    assert.deepEqual(new Set(await Promise.all(reads)), new Set(['cancelled']));
    assert.equal(requests.filter(({ headers }) => headers.range).length, 3);
  });

  it('ask for encryption, and refuse the kinds that they cannot give', async () => {
    const { client, requests } = await scripted([{}], {
      'fs.s3a.encryption.algorithm': 'SSE-KMS',
      's3.encryption.key': 'alias/k',
    });
    await client.replace(FILE, text('x'));
    assert.equal(requests[0].headers['x-amz-server-side-encryption'], 'aws:kms');
    assert.equal(requests[0].headers['x-amz-server-side-encryption-aws-kms-key-id'], 'alias/k');
    await assert.rejects(scripted([{}], { 's3.encryption.algorithm': 'SSE-C' }), { kind: 'unsupported' });
  });
});

describe('failures of S3', () => {
  it('say that an endpoint is unreachable without trying for long', async () => {
    const [options, environment] = [s3OptionsAt(`http://${LOOPBACK}:${await freePort()}`), hastyEnvironment()];
    const client = await openClient(FILE, async () => options, environment);
    await assert.rejects(client.list(FILE), {
      kind: 'unavailable',
      message: /is unreachable: the connection was refused. Check 's3.endpoint'/,
    });
    assert.equal(environment.pauses.length, 3);
    await assert.rejects(client.createIfAbsent(FILE, text('x')), /is unreachable/);
  });

  it('tell a silent server, one without TLS and one that is not S3', async () => {
    const silent = await scripted([() => new Promise(() => {})], { 's3.connection.timeout': '50 ms' });
    await assert.rejects(silent.client.read(FILE), /no reply for 0.05 s/);
    const secure = await scripted([{}], { 's3.endpoint': silent.endpoint.replace('http://', '') });
    await assert.rejects(secure.client.read(FILE), /does not speak TLS/);
    const mute = createServer((socket) => socket.unref())
      .listen(0, LOOPBACK)
      .unref();
    await once(mute, 'listening');
    const stuck = await scripted([{}], {
      's3.endpoint': `${LOOPBACK}:${mute.address().port}`,
      's3.connection.establish.timeout': '20',
    });
    await assert.rejects(stuck.client.read(FILE), /no connection in 0.02 s/);
    const other = await scripted([{ body: '<html><p>Welcome</html>' }]);
    await assert.rejects(other.client.list(FILE), /does not answer as S3 does/);
    const lost = await scripted([{ status: 404, body: 'Not found' }]);
    await assert.rejects(lost.client.read(FILE), /answered HTTP 404/);
    await assert.rejects(lost.client.status(FILE), /answered HTTP 404/);
  });

  it('never take a listing that is cut short for the whole', async () => {
    const { client } = await scripted([
      { body: '<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>' },
    ]);
    await assert.rejects(client.list(FILE), /cuts the listing short/);
  });

  it('hold no secret, though the store quotes it', async () => {
    const token = 'session/t0ken';
    const quote = `<Message>${S3_KEYS.keyId} ${S3_KEYS.secret} ${token} ${encodeURIComponent(token)}</Message>`;
    const failures = [
      scripted([xmlError(403, 'AccessDenied', quote)], { 's3.session.token': token }),
      scripted([{}], { 's3.session.token': `${token}\nx` }),
      scripted([{}], { 's3.endpoint': `http://user:${encodeURIComponent(token)}@${LOOPBACK}:1` }),
      openClient(`s3://${S3_KEYS.keyId}:${S3_KEYS.secret}@lake/w`, async () => ({}), hastyEnvironment()),
    ].map((opening) => opening.then(({ client }) => client.read(FILE)).catch((error) => error));
    for (const error of await Promise.all(failures)) {
      assert.equal(error.kind, 'invalid');
      assert.doesNotMatch(inspect(error), /t0ken|s3cret|LOCHANTESTKEY/);
    }
  });

  it('come at once for a path that would leave its folder', async () => {
    const { client, requests } = await scripted([{}]);
    await assert.rejects(client.read('s3://lake/w/../f'), { kind: 'invalid' });
    await assert.rejects(client.read('s3://lake/\ud800'), { kind: 'invalid' });
    assert.equal(requests.length, 0);
    assert.deepEqual(addressOf('S3://lake//a:b@c/?#%2F/'), { scheme: 's3', authority: 'lake', key: 'a:b@c/?#%2F' });
  });
});

describe("S3's endpoints", () => {
  for (const name of ['AWS_REGION', 'AWS_DEFAULT_REGION', 'AWS_ENDPOINT_URL', 'AWS_ENDPOINT_URL_S3'])
    delete process.env[name];

  it('follow from the bucket, the options and the region that S3 names', () => {
    for (const [bucket, options, named, expected] of [
      ['b', {}, undefined, 'https://b.s3.us-east-1.amazonaws.com us-east-1 host'],
      [
        'b',
        { 's3.endpoint': 's3.amazonaws.com' },
        'eu-north-1',
        'https://b.s3.eu-north-1.amazonaws.com eu-north-1 host',
      ],
      [
        'a.b',
        { 'fs.s3a.endpoint.region': 'cn-north-1' },
        undefined,
        'https://s3.cn-north-1.amazonaws.com.cn cn-north-1 path',
      ],
      [
        'b',
        { 's3a.endpoint': 's3.dualstack.us-gov-west-1.amazonaws.com' },
        undefined,
        'https://b.s3.dualstack.us-gov-west-1.amazonaws.com us-gov-west-1 host',
      ],
      ['b', { 's3.endpoint': 'minio:9000', 's3.connection.ssl.enabled': 'false' }, 'x', 'http://minio:9000 x path'],
      [
        'b',
        {
          's3.endpoint': 'one.example',
          'fs.s3a.bucket.b.endpoint': 'two.example',
          'fs.s3a.bucket.b.path.style.access': 'true',
        },
        undefined,
        'https://two.example us-east-1 path',
      ],
    ]) {
      const { origin, region, pathStyle } = s3Dialect(bucket, hastyEnvironment()).settings(options, named);
      assert.equal(`${origin.origin} ${region} ${pathStyle ? 'path' : 'host'}`, expected);
    }
    assert.throws(() => s3Dialect('minio:9000', hastyEnvironment()), /not the name of a bucket/);
  });
});
