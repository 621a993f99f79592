import assert from 'node:assert/strict';
import { Socket } from 'node:net';
import { beforeEach, describe, it, mock } from 'node:test';
import { LOOPBACK } from '../../scripts/peers/servers.ts';
import { openClient } from '../../src/storage/remote/clients.ts';
import { renewing } from '../../src/storage/remote/credentials.ts';
import { scratchFolder } from '../support/folders.ts';
import { startOss } from '../support/oss.ts';
import { hastyEnvironment, standIn, xmlError } from '../support/stand-in.ts';

const HOUR = 3_600_000;

// The vendors' libraries know real hosts. Whatever they are told, they stay on loopback.
const { connect } = Socket.prototype;
mock.method(Socket.prototype, 'connect', function (...args) {
  assert.equal(args.flat()[0].host, LOOPBACK);
  return connect.apply(this, args);
});

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/^(AWS|OSS|ALIBABA_CLOUD)_/.test(name)) delete process.env[name];
  setEnvironment({
    HOME: scratchFolder(),
    AWS_EC2_METADATA_DISABLED: 'true',
    ALIBABA_CLOUD_ECS_METADATA_DISABLED: 'true',
  });
});

const setEnvironment = (variables) => Object.assign(process.env, variables);
const inAnHour = () => new Date(Date.now() + HOUR).toISOString().replace(/\.\d+/, '');
const signerOf = ({ headers }) => [
  /Credential=([^/]*)/.exec(headers.authorization)?.[1],
  headers['x-amz-security-token'],
];

/** `signer()` makes a request to S3, and gives the key id and the token that it had. */
async function openS3(more = {}, answer = () => ({}), environment = hastyEnvironment()) {
  const { endpoint, requests } = await standIn(answer);
  const client = await openClient('s3://lake', async () => ({ 's3.endpoint': endpoint, ...more }), environment);
  return () => client.read('s3://lake/f').then(() => signerOf(requests.at(-1)));
}

/** Hands out KEY1, KEY2 and so on, as the service of a container or an instance does. */
function roleService(answerOthers = (_request) => undefined) {
  let issued = 0;
  return standIn((request) => {
    const other = answerOthers(request);
    if (other) return other;
    const n = ++issued;
    const secrets = {
      SecretAccessKey: `secret${n}`,
      AccessKeySecret: `secret${n}`,
      Token: `token${n}`,
      SecurityToken: `token${n}`,
    };
    return { body: JSON.stringify({ Code: 'Success', AccessKeyId: `KEY${n}`, ...secrets, Expiration: inAnHour() }) };
  });
}

function sts() {
  return standIn(({ body }) => {
    const action = new URLSearchParams(String(body)).get('Action');
    const keys = `<AccessKeyId>ROLEKEY</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>role-token</SessionToken>`;
    const result = `<${action}Result><Credentials>${keys}<Expiration>${inAnHour()}</Expiration></Credentials></${action}Result>`;
    return { body: `<${action}Response>${result}</${action}Response>` };
  });
}

describe("AWS's credentials", () => {
  it("come from Paimon's or Hadoop's options before the environment", async () => {
    setEnvironment({ AWS_ACCESS_KEY_ID: 'ENVKEY', AWS_SECRET_ACCESS_KEY: 's', AWS_SESSION_TOKEN: 'env-token' });
    const hadoop = { 'fs.s3a.access.key': 'K', 'fs.s3a.secret.key': 's', 'fs.s3a.session.token': 't' };
    const anonymous = { 's3.aws.credentials.provider': 'org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider' };
    assert.deepEqual(await (await openS3(hadoop))(), ['K', 't']);
    assert.deepEqual(await (await openS3())(), ['ENVKEY', 'env-token']);
    assert.deepEqual(await (await openS3(anonymous))(), [undefined, undefined]);
    await assert.rejects(openS3({ 's3.access-key': 'K' }), /'s3.access-key' and 's3.secret-key' are needed together/);
  });

  it('come from a profile', async () => {
    const HOME = scratchFolder({
      '.aws/credentials': '[lake]\naws_access_key_id = PROFILEKEY\naws_secret_access_key = s\n',
    });
    setEnvironment({ HOME, AWS_PROFILE: 'lake' });
    assert.deepEqual(await (await openS3())(), ['PROFILEKEY', undefined]);
  });

  it('come from a web identity', async () => {
    const { endpoint, requests } = await sts();
    const AWS_WEB_IDENTITY_TOKEN_FILE = `${scratchFolder({ jwt: 'the-jwt' })}/jwt`;
    setEnvironment({
      AWS_ENDPOINT_URL_STS: endpoint,
      AWS_ROLE_ARN: 'arn:aws:iam::1:role/r',
      AWS_WEB_IDENTITY_TOKEN_FILE,
    });
    assert.deepEqual(await (await openS3())(), ['ROLEKEY', 'role-token']);
    assert.match(String(requests[0].body), /WebIdentityToken=the-jwt/);
  });

  it("come from an instance's role", async () => {
    const { endpoint } = await roleService(
      ({ method, path }) => (method === 'PUT' || path.endsWith('/')) && { body: 'name' },
    );
    setEnvironment({ AWS_EC2_METADATA_SERVICE_ENDPOINT: endpoint, AWS_EC2_METADATA_DISABLED: 'false' });
    assert.deepEqual(await (await openS3())(), ['KEY1', 'token1']);
  });

  it("come from a container's role, once for all requests, and anew when S3 calls them expired", async () => {
    setEnvironment({ AWS_CONTAINER_CREDENTIALS_FULL_URI: (await roleService()).endpoint });
    let expired = '';
    const signer = await openS3({}, (request) =>
      signerOf(request)[0] === expired ? xmlError(400, 'ExpiredToken') : {},
    );
    assert.deepEqual(await Promise.all([signer(), signer()]), Array(2).fill(['KEY1', 'token1']));
    expired = 'KEY1';
    await Promise.all([signer(), signer(), signer()]);
    assert.deepEqual(await signer(), ['KEY2', 'token2']);
  });

  it('serve to assume a role, again before its end', async () => {
    const { endpoint, requests } = await sts();
    let ahead = 0;
    const options = {
      's3.access-key': 'K',
      's3.secret-key': 's',
      's3.assumed.role.arn': 'arn:aws:iam::1:role/r',
      's3.assumed.role.external.id': 'a b',
      's3.assumed.role.sts.endpoint': endpoint,
    };
    const signer = await openS3(options, () => ({}), hastyEnvironment({ now: () => Date.now() + ahead }));
    assert.deepEqual([await signer(), await signer()], Array(2).fill(['ROLEKEY', 'role-token']));
    assert.equal(requests.length, 1);
    assert.match(requests[0].headers.authorization, /Credential=K\/\d+\/us-east-1\/sts\//);
    assert.equal(new URLSearchParams(String(requests[0].body)).get('ExternalId'), 'a b');
    ahead = HOUR - 60_000;
    await signer();
    assert.equal(requests.length, 2);

    const denying = await standIn(() => ({
      status: 403,
      body: '<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>',
    }));
    const denied = await openS3({ ...options, 's3.assumed.role.sts.endpoint': denying.endpoint });
    await assert.rejects(denied(), /cannot assume the role arn:aws:iam::1:role\/r: STS answered AccessDenied/);
  });

  it('are asked for by name where there are none', async () => {
    await assert.rejects((await openS3())(), {
      kind: 'invalid',
      message: /no credentials for S3.*'s3.access-key'.*AWS_PROFILE/,
    });
  });
});

describe("Alibaba Cloud's credentials", () => {
  async function openOss(accounts) {
    const oss = Object.assign(await startOss(), { accounts: new Map(Object.entries(accounts)) });
    const options = { 'fs.oss.endpoint': oss.endpoint, 'fs.oss.region': oss.options['fs.oss.region'] };
    const client = await openClient('oss://lake', async () => options, hastyEnvironment());
    return { oss, list: () => client.list('oss://lake') };
  }

  it('come from variables and profiles', async () => {
    const profile = {
      current: 'p',
      profiles: [{ name: 'p', mode: 'AK', access_key_id: 'PROFILE', access_key_secret: 's' }],
    };
    const sources = {
      PROFILE: { HOME: scratchFolder({ '.aliyun/config.json': JSON.stringify(profile) }) },
      CLOUD: { ALIBABA_CLOUD_ACCESS_KEY_ID: 'CLOUD', ALIBABA_CLOUD_ACCESS_KEY_SECRET: 's' },
      OSS: { OSS_ACCESS_KEY_ID: 'OSS', OSS_ACCESS_KEY_SECRET: 's' },
    };
    for (const [keyId, variables] of Object.entries(sources)) {
      setEnvironment(variables);
      assert.deepEqual(await (await openOss({ [keyId]: { secret: 's' } })).list(), []);
    }
  });

  it('come from a URI, and anew when OSS no longer knows them', async () => {
    setEnvironment({ ALIBABA_CLOUD_CREDENTIALS_URI: (await roleService()).endpoint });
    const { oss, list } = await openOss({ KEY1: { secret: 'secret1', token: 'token1' } });
    assert.deepEqual(await list(), []);
    oss.accounts = new Map([['KEY2', { secret: 'secret2', token: 'token2' }]]);
    assert.deepEqual(await list(), []);
  });

  it('are asked for without quoting a broken profile, and found once they are there', async () => {
    setEnvironment({ HOME: scratchFolder({ '.aliyun/config.json': '{ "access_key_secret": "s3cret"' }) });
    const { list } = await openOss({ LATE: { secret: 's' } });
    await assert.rejects(
      list(),
      ({ message }) => /no credentials for OSS/.test(message) && !message.includes('s3cret'),
    );
    setEnvironment({ ALIBABA_CLOUD_ACCESS_KEY_ID: 'LATE', ALIBABA_CLOUD_ACCESS_KEY_SECRET: 's' });
    assert.deepEqual(await list(), []);
  });
});

describe('temporary credentials', () => {
  it('serve until their end while their source fails, which is not asked for every request', async () => {
    let [now, fetches] = [0, 0];
    const source = renewing('a test', hastyEnvironment({ now: () => now }), async () => {
      if (fetches++ > 0) throw new Error('the source is down');
      return { keyId: 'K', secret: 's', expires: HOUR };
    });
    for (now of [0, HOUR / 2, HOUR - 60_000, HOUR - 59_000]) assert.equal((await source.get()).keyId, 'K');
    assert.equal(fetches, 2);
    now = HOUR;
    await assert.rejects(source.get(), /the source is down/);
  });
});
