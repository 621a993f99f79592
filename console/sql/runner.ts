import { backquote } from '../../src/types/data-type.ts';
import { ApiError, apiUrl, call, scriptEvents } from '../api/client.ts';
import { refreshAll } from '../api/queries.ts';
import type { Failure, SessionState, SqlEvent } from '../api/types.ts';
import { Watched } from '../ui/stored.ts';
import { remember } from './history.tsx';
import { MOST_ROWS, Run } from './run.ts';
import { changeSheet } from './sheets.ts';

/** The time between two drawings of a result that is still arriving, each of which may sort and filter it all. */
const drawMillis = (rows = 0): number => 100 + rows / 100;
/** Scripts after which a new session would not be as good as the old one. */
const LEAVES_STATE = /(^|;)\s*SET\b|\bTEMPORARY\b|\bdefault_catalog\b/im;
/** Each holds a connection, and a browser opens only six to a server. */
const MOST_RUNNING = 4;
const CANCELLED: Failure = { kind: 'cancelled', message: '' };

interface Session {
  readonly id: string;
  state: SessionState;
  holdsMore: boolean;
}

const runners = new Map<string, Runner>();

export function runnerOf(sheet: string): Runner {
  if (!runners.has(sheet)) runners.set(sheet, new Runner(sheet));
  return runners.get(sheet)!;
}

addEventListener('pagehide', closeRunners);

export function closeRunners(): void {
  for (const runner of runners.values()) runner.close();
}

/** Runs one tab's scripts in a session of its own, also while another page is shown. */
export class Runner {
  /** A new object whenever the run has more to show. */
  readonly latest = new Watched<{ readonly run?: Run }>({});
  private session: Session | undefined;
  private scriptId: string | undefined;
  private abort = new AbortController();
  private drawing: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly sheet: string) {}

  get running(): boolean {
    return this.latest.get().run?.outcome === 'running';
  }

  async run(sql: string, state: SessionState, source = sql): Promise<void> {
    if (this.running) return;
    const run = new Run((this.latest.get().run?.number ?? 0) + 1, sql, source);
    this.abort = new AbortController();
    this.latest.set({ run });
    try {
      if ([...runners.values()].filter((runner) => runner.running).length > MOST_RUNNING)
        throw new ApiError({
          kind: 'unavailable',
          message: `${MOST_RUNNING} tabs are running already. Cancel one first.`,
        });
      await this.inSession(state, async (session) => {
        await this.script(session, sql, (event) => this.show(run, event)).finally(() => {
          changeSheet(this.sheet, { state: session.state });
        });
      });
      run.finish();
    } catch (error) {
      run.finish(this.abort.signal.aborted ? CANCELLED : (error as Failure));
    }
    this.latest.set({ run });
    remember(run, state);
    refreshAll();
  }

  /** Asks first, as the answer then tells how far the script came. */
  cancel(): void {
    const { abort, scriptId: id } = this;
    if (id === undefined) abort.abort();
    else call('DELETE /api/sql/:id', { path: { id } }).catch(() => abort.abort());
  }

  /** Has the browser save a query's whole result. */
  download(sql: string, state: SessionState): Promise<void> {
    return this.inSession({ ...state, streaming: false }, async ({ id }) => {
      const { url } = await call('POST /api/downloads', { body: { sql, session: id } });
      Object.assign(document.createElement('a'), { href: apiUrl(url), download: '' }).click();
    });
  }

  close(): void {
    this.abort.abort();
    runners.delete(this.sheet);
    if (!this.session) return;
    // One that this does not reach expires.
    call('DELETE /api/sessions/:id', { path: { id: this.session.id } }, { keepalive: true }).catch(() => undefined);
  }

  private show(run: Run, event: SqlEvent): void {
    run.take(event);
    this.drawing ??= setTimeout(
      () => {
        this.drawing = undefined;
        this.latest.set({ ...this.latest.get() });
      },
      drawMillis(run.steps.at(-1)?.result?.size),
    );
  }

  private async inSession(state: SessionState, use: (session: Session) => Promise<void>): Promise<void> {
    const old = this.session;
    try {
      this.session ??= await newSession(state);
      const adjusting = statementsFor(this.session.state, state);
      if (adjusting) await this.script(this.session, adjusting).catch(withoutPosition);
      await use(this.session);
    } catch (error) {
      if (!old || (error as Failure).kind !== 'not-found') throw error;
      this.session = undefined;
      if (!old.holdsMore) return this.inSession(state, use);
      const message =
        "This tab's session has ended, with its settings and temporary tables, so nothing ran. The next run starts a new one.";
      throw new ApiError({ kind: 'unavailable', message });
    }
  }

  private async script(session: Session, sql: string, onEvent?: (event: SqlEvent) => void): Promise<void> {
    // The server's limit would also end a live result.
    const maxRows = session.state.streaming || sql.includes('runtime-mode') ? undefined : MOST_ROWS;
    try {
      for await (const event of scriptEvents({ sql, session: session.id, maxRows }, this.abort.signal)) {
        if (event.type === 'start') {
          this.scriptId = event.id;
          session.holdsMore ||= onEvent !== undefined && LEAVES_STATE.test(sql);
        }
        if ('session' in event) session.state = event.session;
        // Only an answer that never began may mean that the session is gone, and that the script can be sent again.
        if (event.type === 'error')
          throw new ApiError({ ...event.error, ...(event.error.kind === 'not-found' && { kind: 'invalid' }) });
        onEvent?.(event);
      }
    } finally {
      this.scriptId = undefined;
    }
  }
}

async function newSession({ catalog, database }: SessionState): Promise<Session> {
  const { id, ...state } = await call('POST /api/sessions', { body: { catalog, database } }).catch(withoutPosition);
  return { id, state, holdsMore: false };
}

function statementsFor(from: SessionState, { catalog, database, streaming }: SessionState): string {
  const moves = from.catalog !== catalog || from.database !== database;
  return (
    (moves ? `USE ${backquote(catalog)}.${backquote(database)};` : '') +
    (from.streaming === streaming ? '' : `SET 'execution.runtime-mode' = '${streaming ? 'streaming' : 'batch'}';`)
  );
}

/** For statements that are not in the editor. */
function withoutPosition({ kind, message }: Failure): never {
  throw new ApiError({ kind, message });
}
