// What the client library and brokers report, as errors that say what to do.
import { ProtocolError, ResponseError } from '@platformatic/kafka';
import { type ErrorKind, LochanError, messageOf } from '../../../types/errors.ts';
import { clientOptions } from './properties.ts';

export class KafkaError extends LochanError {
  constructor(
    kind: ErrorKind,
    message: string,
    /** Kafka's name for it, or `UNREACHED` for a broker that has never answered. */
    readonly code?: string,
  ) {
    super(kind, message);
  }
}

/** It may pass by itself. */
export const isTransient = (error: unknown): error is KafkaError =>
  error instanceof KafkaError && error.kind === 'unavailable';

const { protocol, jaas, mechanism, trustStore, keyStore, identification, transactionMillis } = clientOptions;
const WITHOUT_TRANSACTIONS = "or set 'sink.delivery-guarantee' = 'at-least-once'";

const REMEDIES: Readonly<Record<string, string>> = {
  SASL_AUTHENTICATION_FAILED: `check the user name and password in '${jaas.key}'`,
  UNSUPPORTED_SASL_MECHANISM: `check '${mechanism.key}'`,
  ILLEGAL_SASL_STATE: `this listener takes no login, so check '${protocol.key}'`,
  TRANSACTIONAL_ID_AUTHORIZATION_FAILED: `allow the ids that start with 'sink.transactional-id-prefix', ${WITHOUT_TRANSACTIONS}`,
  INVALID_TRANSACTION_TIMEOUT: `set a lower '${transactionMillis.key}'`,
  MESSAGE_TOO_LARGE: "raise the topic's max.message.bytes",
};

/** A writer that gets one of these starts its transaction again. */
const LOST_TRANSACTION = [
  'CONCURRENT_TRANSACTIONS',
  'INVALID_PRODUCER_EPOCH',
  'INVALID_PRODUCER_ID_MAPPING',
  'INVALID_TXN_STATE',
  'OUT_OF_ORDER_SEQUENCE_NUMBER',
  'PRODUCER_FENCED',
  'UNKNOWN_PRODUCER_ID',
];

/** `subject` completes "Kafka refused …". */
export function refusal(code: number | string, subject: string): KafkaError {
  const { apiId, canRetry, message } = new ProtocolError(code);
  const remedy = REMEDIES[apiId];
  const reason = `${message.replace(/\.$/, '')} (${apiId})${remedy ? `; ${remedy}` : ''}`;
  const kind = canRetry || LOST_TRANSACTION.includes(apiId) ? 'unavailable' : 'invalid';
  return new KafkaError(kind, `Kafka refused ${subject}: ${reason}`, apiId);
}

const TLS_REMEDIES: readonly (readonly [RegExp, string])[] = [
  [/ALTNAME/, `connect by a name in the certificate, or set '${identification.key}' = ''`],
  [/ALERT_(BAD_CERTIFICATE|CERTIFICATE|UNKNOWN_CA)/, `the broker wants a client certificate; check '${keyStore.key}'`],
  [/CERT|UNABLE_TO_(VERIFY|GET_ISSUER)/, `name the broker's authority in '${trustStore.key}'`],
  [/^ERR_OSSL/, `check '${keyStore.key}' and its passwords`],
  [/^ERR_SSL/, `check '${protocol.key}'`],
];

/** `reached` is false if the broker has never answered. */
export function translateFailure(error: unknown, subject: string, broker: string, reached: boolean): LochanError {
  let root = error;
  while (root instanceof Error && root.cause instanceof Error) root = root.cause;
  if (root instanceof LochanError) return root;
  if (root instanceof ResponseError) {
    const codes = root.errors.map(({ apiId }: ProtocolError): string => apiId);
    const refused = root === error ? subject : `the login at ${broker}`;
    return refusal(codes.find((code) => code !== 'OPERATION_NOT_ATTEMPTED') ?? codes[0]!, refused);
  }
  const { code = '', reason } = root as { code?: string; reason?: string };
  const remedy = TLS_REMEDIES.find(([pattern]) => pattern.test(code))?.[1];
  const problem = reason ?? (messageOf(root).replace(/\.$/, '') || code);
  if (remedy) return new KafkaError('invalid', `TLS with the Kafka broker ${broker} failed: ${problem}; ${remedy}`);
  if (reached) return new KafkaError('unavailable', `the Kafka broker ${broker} does not answer: ${problem}`);
  const check = `check '${clientOptions.servers.key}', '${protocol.key}' and the brokers' advertised.listeners`;
  return new KafkaError('unavailable', `cannot reach the Kafka broker ${broker}: ${problem}; ${check}`, 'UNREACHED');
}
