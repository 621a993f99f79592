// A query's result as a CSV file.
import type { FastifyInstance, FastifyReply } from 'fastify';
import { LRUCache } from 'lru-cache';
import type { Lake } from '../../library/lake.ts';
import { constantsOf } from '../../library/parameters.ts';
import { parseScript } from '../../sql/parse/parse.ts';
import { invalid } from '../../types/errors.ts';
import type { Access } from '../access.ts';
import type { ServerContext } from '../context.ts';
import { Refusal } from '../failure.ts';
import { spreadsheetCsv } from './cells.ts';
import { Outlet } from './outlet.ts';
import { departure, type Router } from './router.ts';
import type { Scripts } from './scripts.ts';
import type { Sessions } from './sessions.ts';
import { queryRequest } from './sql.ts';
import type { QueryRequest } from './types.ts';

const TICKET_MILLIS = 60_000;
const MAX_TICKETS = 100;
/** The statements that give rows and change nothing, so that saving a result never repeats a write. */
const READS = /^(query|explain|describe|show)/;

const HEADERS = {
  'content-type': 'text/csv; charset=utf-8',
  'content-disposition': 'attachment; filename="result.csv"',
};

interface Order {
  readonly access: Access;
  readonly lake: Lake;
  readonly request: QueryRequest;
}

export function downloadRoutes(
  app: FastifyInstance,
  router: Router,
  { environment, variables }: ServerContext,
  sessions: Sessions,
  scripts: Scripts,
): void {
  const tickets = new LRUCache<string, Order>({ max: MAX_TICKETS, ttl: TICKET_MILLIS });
  const rules = { needs: 'read-only', input: queryRequest } as const;

  const requireOneRead = ({ sql, parameters = [] }: QueryRequest): void => {
    const given = new Map(Object.entries(variables));
    const [first, second] = parseScript(sql, {
      parameters: constantsOf(parameters),
      variable: (name) => given.get(name),
    });
    if (first && READS.test(first.kind) && !second) return;
    throw invalid('a CSV file holds the result of one query; send exactly one SELECT', {
      position: (second ?? first)?.at,
    });
  };

  const send = async ({ access, lake, request }: Order, reply: FastifyReply): Promise<void> => {
    let outlet: Outlet | undefined;
    try {
      await scripts.run({ access, signal: departure(reply) }, async ({ signal }) => {
        for await (const result of lake.execute(request.sql, { parameters: request.parameters, signal })) {
          if (result.kind !== 'rows')
            throw invalid("a streaming query cannot be saved; SET 'execution.runtime-mode' = 'batch'");
          for await (const piece of spreadsheetCsv(result)) {
            outlet ??= new Outlet(reply, HEADERS);
            await outlet.send([piece], signal);
          }
        }
      });
      outlet!.end();
    } catch (error) {
      if (!outlet) throw error;
      outlet.breakOff();
    }
  };

  router.on('POST /api/csv', rules, async (call) => {
    requireOneRead(call.input);
    return send({ access: call.access, lake: sessions.of(call), request: call.input }, call.reply);
  });

  router.on('POST /api/downloads', rules, async (call) => {
    requireOneRead(call.input);
    const ticket = environment.uuid();
    tickets.set(ticket, { access: call.access, lake: sessions.of(call), request: call.input });
    call.reply.code(201);
    return { url: `/api/downloads/${ticket}` };
  });

  // A browser that follows a link sends no token, so the ticket stands in for it.
  app.get<{ Params: { ticket: string } }>('/api/downloads/:ticket', { exposeHeadRoute: false }, (request, reply) => {
    const order = tickets.get(request.params.ticket);
    if (!order) throw new Refusal('not-found', 'this download has expired, or has been fetched already');
    tickets.delete(request.params.ticket);
    return send(order, reply);
  });
}
