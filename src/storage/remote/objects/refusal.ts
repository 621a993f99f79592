import { invalid, LochanError } from '../../../types/errors.ts';
import { type Credentials, withoutSecrets } from '../credentials.ts';
import type { HttpReply } from '../http/exchange.ts';
import { PassingFault, passingFault } from '../http/service.ts';
import { parseDocument, textOf } from '../xml.ts';
import type { BucketSettings, Dialect } from './dialect.ts';

/** A reply that is not a success. One to a HEAD has no code. */
export interface Refusal {
  readonly reply: HttpReply;
  readonly code: string;
  readonly message: string;
  /** Where the service says that the bucket is. */
  readonly region: string | undefined;
  readonly endpoint: string | undefined;
}

export const EXPIRED_CODES = ['ExpiredToken', 'TokenRefreshRequired', 'SecurityTokenExpired'];
const CREDENTIAL_CODES = [
  ...EXPIRED_CODES,
  'InvalidAccessKeyId',
  'SignatureDoesNotMatch',
  'InvalidToken',
  'InvalidSecurityToken',
];
const THROTTLING_CODES = /^SlowDown$|Throttl|LimitExceeded$/;
/** The service did nothing, and asks for the request again. */
const REPEAT_CODES = ['RequestTimeout', 'ConditionalRequestConflict', 'OperationAborted', 'IncompleteBody'];

export function refusalOf(reply: HttpReply, credentials: Credentials | undefined): Refusal {
  const error = parseDocument(reply.body);
  const field = (name: string): string | undefined => textOf(error, name) || textOf(error, 'Error', name) || undefined;
  return {
    reply,
    code: field('Code') ?? '',
    message: withoutSecrets(field('Message') ?? '', credentials).slice(0, 300),
    region: reply.headers['x-amz-bucket-region']?.toString() ?? field('Region'),
    endpoint: field('Endpoint'),
  };
}

export function describeRefusal({ reply, code, message }: Refusal): string {
  return `${code || `HTTP ${reply.status}`}${message && `: ${message.replace(/\.$/, '')}`}`;
}

interface Circumstances {
  readonly action: string;
  readonly dialect: Dialect;
  readonly settings: BucketSettings;
}

/** The error for a refusal: each cause that a user can mend has its own, and those that pass are retried. */
export function errorFor(refusal: Refusal, { action, dialect, settings }: Circumstances): LochanError {
  const { reply, code, endpoint } = refusal;
  const { bucket } = dialect;
  const [cannot, said] = [`cannot ${action}:`, describeRefusal(refusal)];
  const source = settings.credentials?.origin ?? 'anonymous access';
  if (code === 'NoSuchBucket') {
    return invalid(
      `${cannot} the bucket '${bucket}' does not exist at ${settings.origin.origin}. Create it, or check its name and '${dialect.endpointOption}'`,
    );
  }
  if (CREDENTIAL_CODES.includes(code)) {
    const fault = EXPIRED_CODES.includes(code) ? 'have expired' : 'are wrong';
    return invalid(`${cannot} ${dialect.name} says that the credentials ${fault} (${code}). Check ${source}`);
  }
  if (endpoint !== undefined || (reply.status >= 300 && reply.status < 400)) {
    const place = endpoint ?? 'another endpoint';
    return invalid(`${cannot} the bucket '${bucket}' is served by ${place} (${said}). Set '${dialect.endpointOption}'`);
  }
  if (reply.status === 401 || reply.status === 403) {
    return invalid(`${cannot} access is denied (${said}). Check ${source}, and what the bucket's policy allows`);
  }
  const message = `${cannot} ${dialect.name} at ${settings.origin.origin} answered ${said}`;
  if (REPEAT_CODES.includes(code)) return new PassingFault(message, { inDoubt: false });
  // A copy or a completed upload reports a late failure under the status 200.
  if (reply.status === 200) return new PassingFault(message, { inDoubt: true });
  return (
    passingFault(reply, message, THROTTLING_CODES.test(code)) ??
    new LochanError(code === 'NoSuchKey' ? 'conflict' : reply.status < 500 ? 'invalid' : 'unavailable', message)
  );
}
