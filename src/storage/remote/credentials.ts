import type { Environment } from '../../types/environment.ts';
import { invalid } from '../../types/errors.ts';
import type { Option, Options } from '../../types/options.ts';
import { maskText } from '../../types/secrecy.ts';

export interface Credentials {
  readonly keyId: string;
  readonly secret: string;
  readonly token?: string | undefined;
  /** Milliseconds since 1970. */
  readonly expires?: number | undefined;
}

export interface CredentialSource<T = Credentials> {
  /** Where the credentials come from, for errors. */
  readonly origin: string;
  /** With `rejected`, the service has called those expired, so the source is asked again. */
  get(rejected?: T): Promise<T>;
}

export interface KeyOptions {
  readonly keyId: Option<string | undefined>;
  readonly secret: Option<string | undefined>;
  readonly token: Option<string | undefined>;
}

/** The keys that the options hold, if they hold any. */
export function keysInOptions(declared: KeyOptions, options: Options): CredentialSource | undefined {
  const [keyId, secret, token] = [declared.keyId, declared.secret, declared.token].map(
    (part) => part.read(options)?.trim() || undefined,
  );
  if (keyId === undefined && secret === undefined && token === undefined) return undefined;
  const origin = `'${declared.keyId.key}' and '${declared.secret.key}'`;
  if (keyId === undefined || secret === undefined) throw invalid(`the options ${origin} are needed together`);
  return { origin, get: async () => ({ keyId, secret, token }) };
}

const RENEW_BEFORE_MILLIS = 5 * 60_000;
const RENEWAL_PAUSE_MILLIS = 10_000;

/** Fetches once for all callers, and again before expiry. While the source fails, credentials that still hold serve. */
export function renewing<T extends Pick<Credentials, 'expires'> = Credentials>(
  origin: string,
  environment: Environment,
  fetch: () => Promise<T>,
): CredentialSource<T> {
  let current: T | undefined;
  let renewAt = 0;
  let pending: Promise<T> | undefined;
  const renew = async (): Promise<T> => {
    try {
      current = await fetch();
    } catch (error) {
      if (current === undefined || environment.now() >= (current.expires ?? 0)) throw error;
    }
    const { expires = Number.POSITIVE_INFINITY } = current;
    renewAt = Math.max(expires - RENEW_BEFORE_MILLIS, Math.min(environment.now() + RENEWAL_PAUSE_MILLIS, expires));
    return current;
  };
  return {
    origin,
    async get(rejected) {
      if (current === rejected) current = undefined;
      if (current !== undefined && environment.now() < renewAt) return current;
      pending ??= renew().finally(() => {
        pending = undefined;
      });
      return pending;
    },
  };
}

/** A service may quote a request in its error. */
export function withoutSecrets(text: string, credentials: Credentials | undefined): string {
  const secrets = [credentials?.token, credentials?.secret, credentials?.keyId].flatMap((secret) =>
    secret ? [secret, encodeURIComponent(secret)] : [],
  );
  return maskText(text, secrets);
}
