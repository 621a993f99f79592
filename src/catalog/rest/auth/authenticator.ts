import {
  type CredentialSource,
  type Credentials,
  keysInOptions,
  renewing,
  withoutSecrets,
} from '../../../storage/remote/credentials.ts';
import type { Headers } from '../../../storage/remote/http/exchange.ts';
import type { TableContext } from '../../../table/table.ts';
import { invalid } from '../../../types/errors.ts';
import type { Options } from '../../../types/options.ts';
import { maskText } from '../../../types/secrecy.ts';
import { dlfAuthOptions, restOptions } from '../options.ts';
import { loadKey, loadsKeys } from './dlf-keys.ts';
import { type SignedParts, signForOpenApi, signForRegion } from './dlf-signature.ts';

/** Of who sends one request. */
export interface Proof {
  readonly headers: Headers;
  /** A server may quote the request in its error. */
  mask(text: string): string;
  /** Tells that the server has refused it, and gives the remedy to show. */
  refused(): string;
}

/** It reads only the user's own options, never those that the server adds. */
export class Authenticator {
  private readonly loadedKeys: CredentialSource;
  private rejected: Credentials | undefined;

  /** `options` is asked each time, so a changed secret takes effect at once. */
  constructor(
    private readonly options: () => Promise<Options>,
    private readonly context: TableContext,
  ) {
    this.loadedKeys = renewing('the token loader', context.environment, async () => loadKey(await options(), context));
  }

  async prove(request: SignedParts): Promise<Proof> {
    const options = await this.options();
    if (restOptions.tokenProvider.read(options) === 'dlf') return this.sign(request, options);
    const token = restOptions.token.read(options)?.trim();
    return {
      headers: token ? { authorization: `Bearer ${token}` } : {},
      mask: (text) => maskText(text, token ? [token] : []),
      refused: () => `${token ? 'check' : 'set'} the option '${restOptions.token.key}'`,
    };
  }

  private async sign(request: SignedParts, options: Options): Promise<Proof> {
    const { keyId, secret, tokenPath, tokenLoader, region } = dlfAuthOptions;
    const source = loadsKeys(options) ? this.loadedKeys : keysInOptions(dlfAuthOptions, options);
    if (!source) {
      const others = `'${tokenPath.key}' or '${tokenLoader.key}'`;
      throw invalid(`'token.provider' = 'dlf' needs '${keyId.key}' and '${secret.key}', or else ${others}`);
    }
    const key = await source.get(this.rejected);
    const [{ environment }, { hostname }] = [this.context, serverAddress(options)];
    const algorithm = dlfAuthOptions.algorithm.read(options) ?? (hostname.includes('dlfnext') ? 'openapi' : 'default');
    return {
      headers:
        algorithm === 'openapi'
          ? signForOpenApi(request, key, environment.uuid(), environment.now())
          : signForRegion(request, key, regionOf(options, hostname), environment.now()),
      mask: (text) => withoutSecrets(text, key),
      refused: () => {
        this.rejected = key;
        return `check ${source.origin}, '${region.key}' and this machine's clock`;
      },
    };
  }
}

/** As in Java, an address without a scheme means HTTP. */
export function serverAddress(options: Options): URL {
  const uri = restOptions.uri.read(options)?.trim();
  if (!uri) throw invalid("a REST catalog needs the option 'uri', the address of its server");
  const url = URL.parse(/^\w+:\/\//.test(uri) ? uri : `http://${uri}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search || url.hash) {
    throw invalid("the option 'uri' must be an address such as 'https://host:8080', with no user and no query");
  }
  return url;
}

/** Hosts look like `cn-hangzhou-vpc.dlf.aliyuncs.com` and `pre-ap-southeast-1-vpc.dlf.aliyuncs.com`. */
function regionOf(options: Options, host: string): string {
  const region = dlfAuthOptions.region.read(options) ?? /(?:pre-)?([a-z]+-[a-z]+(?:-\d+)?)/.exec(host)?.[1];
  if (region) return region;
  throw invalid(`the host ${host} names no region; set '${dlfAuthOptions.region.key}'`);
}
