// The routes that run SQL, and keep its sessions.
import { z } from 'zod';
import type { Progress } from '../../engine/work.ts';
import type { Lake } from '../../library/lake.ts';
import type { QueryResult, StreamResult } from '../../library/result.ts';
import type { ServerContext } from '../context.ts';
import { failureOf } from '../failure.ts';
import { requireDatabase } from './catalogs.ts';
import { firstRows, jsonRows, resultColumns } from './cells.ts';
import { Outlet } from './outlet.ts';
import type { Router } from './router.ts';
import type { RunningScript, Scripts } from './scripts.ts';
import { type Sessions, stateOf } from './sessions.ts';
import type { SqlEvent, SqlRequest } from './types.ts';

const PROGRESS_MILLIS = 1000;

const isExact = (value: number): boolean => !Number.isInteger(value) || Number.isSafeInteger(value);
const number = z.number().refine(isExact, 'so large a number has lost digits in JSON; send it as text, and CAST it');

export const queryRequest = z.strictObject({
  sql: z.string(),
  session: z.string().optional(),
  parameters: z.array(z.union([z.string(), number, z.boolean(), z.null()])).optional(),
});
const sqlRequest = queryRequest.extend({ streaming: z.boolean().optional(), maxRows: z.int().min(0).optional() });
const scopeRequest = z.strictObject({ catalog: z.string().optional(), database: z.string().optional() });

export function sqlRoutes(router: Router, context: ServerContext, sessions: Sessions, scripts: Scripts): void {
  router.on(
    'POST /api/sessions',
    { needs: 'read-only', input: scopeRequest },
    async ({ lake, access, input, reply }) => {
      const { session } = lake;
      if (input.catalog !== undefined || input.database !== undefined) {
        const { catalog = session.current.catalog } = input;
        const { database = (await session.catalogs.get(catalog)).defaultDatabase } = input;
        await requireDatabase(session, { catalog, database });
        session.current = { catalog, database };
      }
      reply.code(201);
      return { id: sessions.keep(access, lake), ...stateOf(lake) };
    },
  );

  router.on('DELETE /api/sessions/:id', { needs: 'read-only' }, async ({ access, params }) =>
    sessions.drop(access, params.id),
  );

  router.on('POST /api/sql', { needs: 'read-only', input: sqlRequest }, async (call) => {
    const lake = sessions.of(call);
    let answer: Answer | undefined;
    try {
      await scripts.run(call, (script) => {
        answer = new Answer(
          new Outlet(call.reply, { 'content-type': 'application/x-ndjson; charset=utf-8' }),
          script,
          call.input,
        );
        return answer.run(lake, context);
      });
      answer!.end({ type: 'done', session: stateOf(lake) });
    } catch (error) {
      if (!answer) throw error;
      const failure = failureOf(lake.session.presentError(error));
      if (failure.kind === 'internal') context.log.error({ error: failure }, 'script failed');
      answer.end({ type: 'error', error: failure, session: stateOf(lake) });
    }
  });

  router.on('DELETE /api/sql/:id', { needs: 'read-only' }, async ({ access, params }) =>
    scripts.cancel(access, params.id),
  );
}

const lineOf = (event: SqlEvent): string => `${JSON.stringify(event)}\n`;

/** The events of one script. */
class Answer {
  private progress: Partial<Progress> = {};
  private hasEnded = false;
  /** It also shows a proxy that the connection is alive, and the server that the client is. */
  private readonly heartbeat = setInterval(() => {
    if (!this.outlet.isBehind) this.tell({ type: 'progress', ...this.progress });
  }, PROGRESS_MILLIS);

  constructor(
    private readonly outlet: Outlet,
    private readonly script: RunningScript,
    private readonly request: SqlRequest,
  ) {}

  async run(lake: Lake, { environment }: ServerContext): Promise<void> {
    const { id, signal } = this.script;
    const { sql, parameters, streaming } = this.request;
    this.tell({ type: 'start', id });
    const results = lake.run(
      sql,
      {
        parameters,
        signal,
        onProgress: (progress) => {
          this.progress = progress;
        },
        onNotice: ({ level, message }) => this.tell({ type: 'notice', level, message }),
      },
      streaming ? { mode: 'streaming' } : {},
    );
    let began = environment.now();
    for await (const result of results) {
      const outcome =
        'fields' in result
          ? await this.sendRows(result)
          : {
              ...(result.kind === 'count' && { rowCount: result.count }),
              ...(result.kind === 'job' && { job: result.job.status.name }),
            };
      const { line, column } = result.position;
      await this.outlet.send(
        [lineOf({ type: 'end', position: { line, column }, millis: environment.now() - began, ...outcome })],
        signal,
      );
      [began, this.progress] = [environment.now(), {}];
    }
  }

  end(last: SqlEvent): void {
    this.tell(last);
    this.hasEnded = true;
    clearInterval(this.heartbeat);
    this.outlet.end();
  }

  /** A job that the script has started goes on giving notices after the answer has ended. */
  private tell(event: SqlEvent): void {
    if (!this.hasEnded) this.outlet.put(lineOf(event));
  }

  private async sendRows(result: QueryResult | StreamResult): Promise<{ rowCount: number; truncated?: true }> {
    const { maxRows = Number.POSITIVE_INFINITY } = this.request;
    const { kind } = result;
    this.tell({ type: 'columns', columns: resultColumns(result.fields), live: kind === 'changes' });
    let rowCount = 0;
    for await (const batch of jsonRows(result)) {
      const count = Math.min(batch.ends.length, maxRows - rowCount);
      rowCount += count;
      this.heartbeat.refresh();
      if (count > 0)
        await this.outlet.send([`{"type":"${kind}","${kind}":[`, firstRows(batch, count), ']}\n'], this.script.signal);
      if (count < batch.ends.length) return { rowCount, truncated: true };
    }
    return { rowCount };
  }
}
