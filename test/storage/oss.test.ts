import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { describe, it } from 'node:test';
import AlibabaClient from 'ali-oss';
import fc from 'fast-check';
import { addressOf } from '../../src/storage/remote/address.ts';
import { openClient } from '../../src/storage/remote/clients.ts';
import { ossDialect } from '../../src/storage/remote/oss/dialect.ts';
import { OSS_KEYS, startOss } from '../support/oss.ts';
import { localFile, namesIn, remoteContract, text } from '../support/remote-contract.ts';
import { hastyEnvironment, xmlError } from '../support/stand-in.ts';

const ROOT = 'oss://lake/w';
const MB = 2 ** 20;

async function open(more = {}, settings = {}) {
  const oss = await startOss(settings);
  const options = { ...oss.options, ...more };
  return { oss, root: ROOT, client: await openClient(ROOT, async () => options, hastyEnvironment()) };
}

/** The first requests that match meet the faults, one each. */
function spoil(oss, matches, ...faults) {
  oss.intercept = (request, proceed) =>
    (faults.length > 0 && matches(request) ? faults.shift() : (go) => go())(proceed);
  return faults;
}
const loseReply = (proceed) => proceed() && 'cut';
const isCompletion = ({ method, query }) => method === 'POST' && query.uploadId;

describe('the OSS client', () => {
  remoteContract(() => open({}, { pageSize: 3 }));

  it("shares objects with Alibaba's own client", async () => {
    const { oss, client } = await open();
    const { keyId: accessKeyId, secret: accessKeySecret } = OSS_KEYS;
    const place = {
      endpoint: oss.endpoint.replace('127.0.0.1', 'localhost'),
      region: 'oss-cn-hangzhou',
      bucket: 'lake',
      sldEnable: true,
    };
    const theirs = new AlibabaClient({ ...place, accessKeyId, accessKeySecret, authorizationV4: true });
    await theirs.put('w/from them é', text('theirs'));
    await client.replace(`${ROOT}/from us é`, text('ours'));
    assert.equal(String(await client.read(`${ROOT}/from them é`)), 'theirs');
    assert.equal(String((await theirs.get('w/from us é')).content), 'ours');
  });

  it('signs, lists and deletes any name', async () => {
    const { oss, client } = await open({}, { pageSize: 2 });
    const name = fc.string({ unit: 'binary', minLength: 1 }).filter((name) => !/\/|^\.\.?$/.test(name));
    const names = fc.uniqueArray(fc.oneof(name, fc.stringMatching(/^[%+ &=\r\n\t\0a2]{1,6}$/)), { maxLength: 5 });
    const roundTrip = async (chosen) => {
      await Promise.all(chosen.map((name) => client.replace(`${ROOT}/${name}`, text(name))));
      assert.deepEqual(await namesIn(client, ROOT), chosen.toSorted());
      await client.deleteTree(ROOT);
      assert.equal(oss.objects.size, 0);
    };
    await fc.assert(fc.asyncProperty(names, roundTrip), { seed: 1, numRuns: 40 });
  });

  it('pages through a large tree, and deletes singly what a batch has left', async () => {
    const { oss, client } = await open();
    for (let i = 0; i < 2100; i++)
      oss.objects.set(`w/d${i % 7}/f${i}`, { bytes: text('x'), modified: new Date(5000), headers: {} });
    assert.equal(new Set((await client.moves.listTree(ROOT)).map(({ name }) => name)).size, 2100);
    assert.deepEqual(await client.moves.listTree(ROOT, 1), [{ name: 'd0/f0', size: 1, modified: 5000 }]);
    const kept = oss.objects.get('w/d0/f0');
    spoil(
      oss,
      ({ query }) => 'delete' in query,
      (proceed) => {
        proceed();
        oss.objects.set('w/d0/f0', kept);
        return { body: '<DeleteResult><Error><Key>w/d0/f0</Key><Code>InternalError</Code></Error></DeleteResult>' };
      },
    );
    await client.deleteTree(ROOT);
    assert.equal(oss.objects.size, 0);
  });

  it('uploads and copies in parts, through lost replies and late errors', async () => {
    const { oss, client } = await open({
      'fs.oss.multipart.upload.size': '5 mb',
      'fs.oss.server-side-encryption': 'kms',
    });
    const bytes = randomBytes(41 * MB);
    const lateErrors = [() => xmlError(200, 'InternalError'), () => ({ body: '  ' })];
    const ofUpload = spoil(
      oss,
      (request) => isCompletion(request) || request.query.partNumber === '3',
      loseReply,
      loseReply,
    );
    await client.write(`${ROOT}/big`, localFile(bytes));
    const ofCopy = spoil(oss, ({ headers }) => headers['x-oss-copy-source'], ...lateErrors);
    await client.moves.copy(`${ROOT}/big`, `${ROOT}/copy`, bytes.length);
    assert.deepEqual([ofUpload.length, ofCopy.length, oss.uploads.size], [0, 0, 0]);
    assert.equal(oss.requests.filter(({ headers }) => headers['x-oss-copy-source-range']).length, 4);
    for (const key of ['w/big', 'w/copy']) {
      assert.ok(oss.objects.get(key)!.bytes.equals(bytes));
      assert.deepEqual(oss.objects.get(key)!.headers, { 'x-oss-server-side-encryption': 'KMS' });
    }
  });

  it('aborts an upload that fails, and notices one that the store has dropped', async () => {
    const { oss, client } = await open({ 'fs.oss.multipart.upload.size': '5 mb' });
    const bytes = Buffer.alloc(11 * MB);
    spoil(
      oss,
      ({ query }) => query.partNumber === '2',
      () => xmlError(403, 'AccessDenied'),
    );
    await assert.rejects(client.replace(`${ROOT}/big`, bytes), /access is denied/);
    assert.equal(oss.uploads.size, 0);
    spoil(oss, isCompletion, () => oss.uploads.clear() ?? 'cut');
    await assert.rejects(client.replace(`${ROOT}/big`, bytes), /has dropped the upload/);
    await assert.rejects(client.write(`${ROOT}/big`, '/no/such/file'), /cannot upload a local file: ENOENT/);
  });

  it('refuses to commit to a bucket with versioning', async () => {
    const { oss, client } = await open();
    oss.versioning = true;
    await assert.rejects(client.createIfAbsent(`${ROOT}/s`, text('x')), { kind: 'unsupported', message: /versioning/ });
    assert.equal(oss.objects.size, 0);
  });

  it('takes up new tokens from its options', async () => {
    const oss = await startOss();
    const tokenOf = (n) => {
      oss.accounts = new Map([[`STS.${n}`, { secret: `secret${n}`, token: `token${n}` }]]);
      return {
        ...oss.options,
        'fs.oss.accessKeyId': `STS.${n}`,
        'fs.oss.accessKeySecret': `secret${n}`,
        'fs.oss.securityToken': `token${n}`,
      };
    };
    let options = tokenOf(1);
    const client = await openClient(ROOT, async () => options, hastyEnvironment());
    await client.replace(`${ROOT}/f`, text('x'));
    const next = tokenOf(2);
    await assert.rejects(client.read(`${ROOT}/f`), /OSS says that the credentials are wrong \(InvalidAccessKeyId\)/);
    options = next;
    assert.equal(String(await client.read(`${ROOT}/f`)), 'x');
  });
});

describe("OSS's endpoints", () => {
  const settingsOf = (location, options) =>
    ossDialect(addressOf(location), hastyEnvironment()).settings(options, undefined);
  const at = (endpoint, more = {}) => ({ 'fs.oss.endpoint': endpoint, ...more });

  it('give the host and the region', () => {
    for (const [location, options, origin, region] of [
      ['oss://b', at('oss-cn-hangzhou.aliyuncs.com'), 'https://b.oss-cn-hangzhou.aliyuncs.com', 'cn-hangzhou'],
      [
        'oss://b',
        at('http://oss-ap-southeast-1-internal.aliyuncs.com/'),
        'http://b.oss-ap-southeast-1-internal.aliyuncs.com',
        'ap-southeast-1',
      ],
      ['oss://b', at('cn-beijing.oss.aliyuncs.com'), 'https://b.cn-beijing.oss.aliyuncs.com', 'cn-beijing'],
      ['oss://b.oss-us-west-1.aliyuncs.com/w', {}, 'https://b.oss-us-west-1.aliyuncs.com', 'us-west-1'],
      ['oss://b', at('b.oss-cn-wuhan-lr.aliyuncs.com'), 'https://b.oss-cn-wuhan-lr.aliyuncs.com', 'cn-wuhan-lr'],
      [
        'oss://b',
        at('files.example', { 'fs.oss.cname.enabled': 'true', 'fs.oss.region': 'oss-cn-qingdao' }),
        'https://files.example',
        'cn-qingdao',
      ],
    ]) {
      const settings = settingsOf(location, options);
      assert.deepEqual([settings.origin.origin, settings.region, settings.pathStyle], [origin, region, false]);
    }
    assert.throws(() => settingsOf('oss://b', {}), /needs 'fs.oss.endpoint'/);
    assert.throws(() => settingsOf('oss://b', at('oss-accelerate.aliyuncs.com')), /set 'fs.oss.region'/);
  });

  it('are refused for OSS-HDFS, with the reason and the alternative', () => {
    const endpoint = 'cn-hangzhou.oss-dls.aliyuncs.com';
    for (const [location, options] of [
      [`dls://b.${endpoint}/w`, {}],
      [`oss://b.${endpoint}/w`, {}],
      ['oss://b/w', at(endpoint)],
    ]) {
      assert.throws(() => settingsOf(location, options), {
        kind: 'unsupported',
        message: /OSS-HDFS.*not public.*plain OSS/,
      });
    }
  });
});
