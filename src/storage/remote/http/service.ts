import pLimit, { type LimitFunction } from 'p-limit';
import pRetry from 'p-retry';
import type { Environment } from '../../../types/environment.ts';
import { LochanError } from '../../../types/errors.ts';
import { exchange, type HttpReply, type HttpRequest, NetworkError, type Timeouts } from './exchange.ts';

export interface NetworkSettings extends Timeouts {
  readonly connections: number;
  readonly retries: number;
}

export const DEFAULT_NETWORK: NetworkSettings = {
  connections: 64,
  retries: 10,
  connectMillis: 3000,
  idleMillis: 30_000,
};

interface FaultTraits {
  /** The service may have carried out the request. */
  readonly inDoubt: boolean;
  /** The least wait before the next try. */
  readonly pauseMillis?: number;
}

/** A failure that another try may not meet. */
export class PassingFault extends LochanError {
  readonly traits: FaultTraits;

  constructor(message: string, traits: FaultTraits) {
    super('unavailable', message);
    this.traits = traits;
  }
}

/** What is being done, for errors and for those who must know of tries in doubt. */
export interface Errand {
  /** Completes "cannot …". */
  readonly action: string;
  readonly signal?: AbortSignal | undefined;
  /** It moves much data, and leaves a quarter of the connections to the small requests of commits. */
  readonly isBulk?: boolean;
  readonly onDoubt?: (() => void) | undefined;
}

export const BULK_BYTES = 256 * 1024;

const FIRST_PAUSE_MILLIS = 50;
const THROTTLED_PAUSE_MILLIS = 250;
const LONGEST_PAUSE_MILLIS = 5000;
const LONGEST_RETRY_AFTER_MILLIS = 30_000;
/** An endpoint that has never answered is more likely misspelt than busy, and its user is waiting. */
const BEFORE_FIRST_REPLY = { retries: 3, retriesIfSlow: 1, slowMillis: 2000 };

function patience(waitedMillis: number): number {
  const { retries, retriesIfSlow, slowMillis } = BEFORE_FIRST_REPLY;
  return waitedMillis < slowMillis ? retries : retriesIfSlow;
}

/** The fault that a reply stands for, if its status or `throttled` says that it will pass. */
export function passingFault(reply: HttpReply, message: string, throttled: boolean): PassingFault | undefined {
  const asked = Math.min(1000 * Number(reply.headers['retry-after']) || 0, LONGEST_RETRY_AFTER_MILLIS);
  if (throttled || reply.status === 429) {
    return new PassingFault(message, { inDoubt: false, pauseMillis: Math.max(asked, THROTTLED_PAUSE_MILLIS) });
  }
  const passes = [408, 500, 502, 503, 504].includes(reply.status);
  return passes ? new PassingFault(message, { inDoubt: true, pauseMillis: asked }) : undefined;
}

/** The way to one service: a bounded number of requests at once, and retries with growing, jittered pauses. */
export class HttpService {
  readonly #settings: NetworkSettings;
  readonly #environment: Environment;
  readonly #remedy: string;
  readonly #limit: LimitFunction;
  readonly #bulkLimit: LimitFunction;
  #hasAnswered = false;

  /** `remedy` says what to do if the service cannot be reached. */
  constructor(settings: NetworkSettings, environment: Environment, remedy: string) {
    this.#settings = settings;
    this.#environment = environment;
    this.#remedy = remedy;
    this.#limit = pLimit(settings.connections);
    this.#bulkLimit = pLimit(Math.ceil(0.75 * settings.connections));
  }

  /** Runs `attempt` in its turn, and again after each `PassingFault`. It signs afresh, however long it has queued. */
  async retrying<T>({ action, signal, isBulk, onDoubt }: Errand, attempt: () => Promise<T>): Promise<T> {
    const inTurn = (): Promise<T> =>
      this.#limit(() => {
        signal?.throwIfAborted();
        return attempt();
      });
    const start = this.#environment.now();
    try {
      return await pRetry(isBulk ? () => this.#bulkLimit(inTurn) : inTurn, {
        retries: this.#settings.retries,
        minTimeout: 0,
        onFailedAttempt: ({ error }) => void (error instanceof PassingFault && error.traits.inDoubt && onDoubt?.()),
        shouldRetry: async ({ error, attemptNumber }) => {
          if (!(error instanceof PassingFault)) return false;
          if (!this.#hasAnswered && attemptNumber > patience(this.#environment.now() - start)) return false;
          await this.#environment.sleep(this.#pause(error, attemptNumber), signal);
          return true;
        },
      });
    } catch (error) {
      throw signal?.aborted ? new LochanError('cancelled', `cannot ${action}: it was cancelled`) : error;
    }
  }

  /** One try, within `retrying`. */
  async exchange(action: string, request: HttpRequest, remedy = this.#remedy): Promise<HttpReply> {
    try {
      const reply = await exchange(request, this.#settings);
      this.#hasAnswered = true;
      return reply;
    } catch (error) {
      if (!(error instanceof NetworkError)) throw error;
      const message = `cannot ${action}: ${request.origin.origin} is unreachable: ${error.message}. ${remedy}`;
      throw new PassingFault(message, { inDoubt: error.wasSent });
    }
  }

  #pause({ traits: { pauseMillis = 0 } }: PassingFault, attemptNumber: number): number {
    const grown = Math.min(Math.max(pauseMillis, FIRST_PAUSE_MILLIS) * 2 ** (attemptNumber - 1), LONGEST_PAUSE_MILLIS);
    return Math.max(pauseMillis, grown * (0.5 + this.#environment.random() / 2));
  }
}
