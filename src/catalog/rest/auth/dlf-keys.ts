// Temporary access keys, from a file or from the role of an ECS instance.

import { JsonObject } from '../../../format/json.ts';
import { requireMachineCredentials } from '../../../storage/machine-credentials.ts';
import type { Credentials } from '../../../storage/remote/credentials.ts';
import { exchange } from '../../../storage/remote/http/exchange.ts';
import type { TableContext } from '../../../table/table.ts';
import { invalid, LochanError, messageOf } from '../../../types/errors.ts';
import type { Options } from '../../../types/options.ts';
import { absolutePath } from '../../location.ts';
import { dlfAuthOptions } from '../options.ts';

const METADATA_TIMEOUTS = { connectMillis: 2000, idleMillis: 3000 };
/** For a key that does not say when it expires, so that a changed file is noticed. */
const ASSUMED_LIFETIME = 360_000;

export function loadsKeys(options: Options): boolean {
  return dlfAuthOptions.tokenLoader.isSet(options) || dlfAuthOptions.tokenPath.isSet(options);
}

export async function loadKey(options: Options, { store, environment }: TableContext): Promise<Credentials> {
  const { tokenLoader, tokenPath, metadataUrl, roleName } = dlfAuthOptions;
  if (tokenLoader.read(options) === 'ecs') {
    requireMachineCredentials(options, dlfAuthOptions.keyId, dlfAuthOptions.secret);
    const roles = metadataUrl.read(options).replace(/\/?$/, '/');
    const url = roles + encodeURIComponent(roleName.read(options) ?? (await askInstance(roles)).trim());
    return decodeKey(await askInstance(url), url, environment.now());
  }
  const path = tokenPath.read(options);
  if (path === undefined) throw invalid(`'${tokenLoader.key}' = 'local_file' needs the option '${tokenPath.key}'`);
  const bytes = await store.read(absolutePath(path));
  if (!bytes) throw invalid(`there is no file ${path}; check '${tokenPath.key}'`);
  return decodeKey(bytes.toString(), path, environment.now());
}

async function askInstance(url: string): Promise<string> {
  try {
    const origin = new URL(url);
    const { status, body } = await exchange({ origin, method: 'GET', target: origin.pathname }, METADATA_TIMEOUTS);
    if (status !== 200) throw new Error(`it answers with status ${status}`);
    return body.toString();
  } catch (error) {
    const remedy = "'dlf.token-loader' = 'ecs' needs an instance with a RAM role";
    throw new LochanError('unavailable', `cannot get a key from ${url}: ${messageOf(error)}; ${remedy}`);
  }
}

function decodeKey(text: string, source: string, now: number): Credentials {
  try {
    const json = new JsonObject(JSON.parse(text), source);
    return {
      keyId: json.text('AccessKeyId'),
      secret: json.text('AccessKeySecret'),
      token: json.optional('SecurityToken', json.text),
      expires: Date.parse(json.optional('Expiration', json.text) ?? '') || now + ASSUMED_LIFETIME,
    };
  } catch {
    // The parser's message would quote the secret.
    throw invalid(`${source} holds no access key; it must be JSON with 'AccessKeyId' and 'AccessKeySecret'`);
  }
}
