import type { Environment } from '../../../types/environment.ts';
import { invalid, messageOf } from '../../../types/errors.ts';
import type { Options } from '../../../types/options.ts';
import { requireMachineCredentials } from '../../machine-credentials.ts';
import { encodeQuery, originOf } from '../address.ts';
import { type CredentialSource, type Credentials, keysInOptions, renewing } from '../credentials.ts';
import { networkSettings } from '../http/network-options.ts';
import { HttpService, passingFault } from '../http/service.ts';
import { presentHeaders } from '../objects/dialect.ts';
import { describeRefusal, refusalOf } from '../objects/refusal.ts';
import { childrenOf, parseDocument, textOf } from '../xml.ts';
import { s3Options } from './options.ts';
import { signForAws } from './signature.ts';

/** Gives the source that some options name. Sources outlive the options, so that what they fetched is kept. */
export function awsCredentials(
  environment: Environment,
): (options: Options, region: string) => CredentialSource | undefined {
  let latestRegion: string;
  const ambient = renewing('the AWS credentials of the environment, profile or machine', environment, () =>
    askAmbientSources(latestRegion),
  );
  let role: { readonly arn: string; readonly source: CredentialSource } | undefined;
  let assume: () => Promise<Credentials>;
  return (options, region) => {
    latestRegion = region;
    const keys = keysInOptions(s3Options, options);
    if (!keys && /^[\w.]*AnonymousAWSCredentialsProvider$/.test(s3Options.provider.read(options) ?? ''))
      return undefined;
    if (!keys) requireMachineCredentials(options, s3Options.keyId, s3Options.secret);
    const arn = s3Options.role.read(options);
    if (!arn) return keys ?? ambient;
    assume = () => assumeRole(arn, keys ?? ambient, options, region, environment);
    if (role?.arn !== arn) role = { arn, source: renewing(`the role ${arn}`, environment, () => assume()) };
    return role.source;
  };
}

/** Variables, profiles, SSO, a process, a web identity, and the roles of a container or an instance. */
async function askAmbientSources(region: string): Promise<Credentials> {
  // The notice is about later releases of the SDK, and Lochan pins this one.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
  const { defaultProvider } = await import('@aws-sdk/credential-provider-node');
  try {
    const found = await defaultProvider({ ignoreCache: true })({ callerClientConfig: { region: async () => region } });
    const expires = found.expiration?.getTime();
    return { keyId: found.accessKeyId, secret: found.secretAccessKey, token: found.sessionToken || undefined, expires };
  } catch (error) {
    throw invalid(
      `there are no credentials for S3 (${messageOf(error).split('\n')[0]}). Set '${s3Options.keyId.key}' and '${s3Options.secret.key}', or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE`,
    );
  }
}

async function assumeRole(
  arn: string,
  caller: CredentialSource,
  options: Options,
  bucketRegion: string,
  environment: Environment,
): Promise<Credentials> {
  const { stsEndpoint } = s3Options;
  const region = s3Options.stsRegion.read(options) ?? bucketRegion;
  const origin = originOf(stsEndpoint.read(options) ?? amazonHost('sts', region), stsEndpoint.key, true);
  const form = presentHeaders({
    Action: 'AssumeRole',
    Version: '2011-06-15',
    RoleArn: arn,
    RoleSessionName: s3Options.roleSession.read(options),
    DurationSeconds: String(Math.round(s3Options.roleDuration.read(options) / 1000)),
    ExternalId: s3Options.roleExternalId.read(options),
    Policy: s3Options.rolePolicy.read(options),
  });
  const body = Buffer.from(encodeQuery(form));
  const action = `assume the role ${arn}`;
  const service = new HttpService(networkSettings(s3Options, options), environment, `Check '${stsEndpoint.key}'`);
  return service.retrying({ action }, async () => {
    const credentials = await caller.get();
    const plain = { 'content-type': 'application/x-www-form-urlencoded' };
    const unsigned = { method: 'POST', host: origin.host, path: '/', query: {}, headers: plain, body, region };
    const headers = signForAws({ ...unsigned, time: environment.now() }, credentials, 'sts');
    const reply = await service.exchange(action, { origin, method: 'POST', target: '/', headers, body });
    const [result] = childrenOf(parseDocument(reply.body), 'AssumeRoleResult');
    const [keyId, secret, token, expiry = ''] = ['AccessKeyId', 'SecretAccessKey', 'SessionToken', 'Expiration'].map(
      (name) => textOf(result, 'Credentials', name),
    );
    if (keyId && secret) return { keyId, secret, token, expires: Date.parse(expiry) || undefined };
    const refusal = refusalOf(reply, credentials);
    const message = `cannot ${action}: STS answered ${describeRefusal(refusal)}. Check ${caller.origin}, and whom the role trusts`;
    throw passingFault(reply, message, refusal.code === 'Throttling') ?? invalid(message);
  });
}

export function amazonHost(service: string, region: string): string {
  return `${service}.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
}
