import { LRUCache } from 'lru-cache';
import type { Lake } from '../../library/lake.ts';
import { forgetAfter } from '../../types/idle-cache.ts';
import type { Access } from '../access.ts';
import type { ServerContext } from '../context.ts';
import { Refusal } from '../failure.ts';
import type { Call } from './router.ts';
import type { QueryRequest, SessionState } from './types.ts';

const IDLE_MILLIS = 12 * 3_600_000;
const MAX_SESSIONS = 1000;

const sessionCache = (): LRUCache<string, Lake> => new LRUCache({ max: MAX_SESSIONS, ...forgetAfter(IDLE_MILLIS) });

/** The sessions that clients keep between requests. Each token has its own, so neither can use or crowd out the other's. */
export class Sessions {
  private readonly kept = { full: sessionCache(), 'read-only': sessionCache() };

  constructor(private readonly context: ServerContext) {}

  get count(): number {
    return this.kept.full.size + this.kept['read-only'].size;
  }

  keep(access: Access, lake: Lake): string {
    const id = this.context.environment.uuid();
    this.kept[access].set(id, lake);
    return id;
  }

  /** The session that the request names, or else a new one. */
  of(call: Call<never, QueryRequest>): Lake {
    const { session } = call.input;
    return session === undefined ? call.lake : (this.kept[call.access].get(session) ?? missing());
  }

  drop(access: Access, id: string): void {
    if (!this.kept[access].delete(id)) missing();
  }
}

function missing(): never {
  throw new Refusal('not-found', 'the session has expired, or the server has restarted; open a new one');
}

export function stateOf({ session }: Lake): SessionState {
  return { ...session.current, streaming: session.settings.streaming };
}
