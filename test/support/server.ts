import assert from 'node:assert/strict';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { after } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { startServer } from '../../src/server/server.ts';
import { openLake } from './lake.ts';

export const TOKEN = 'full-token';
export const READ_ONLY_TOKEN = 'dashboard-token';
const PATIENCE_MILLIS = 60_000;

const started = [];
after(() => Promise.all(started.map((server) => server.close())));

/** Calls to the HTTP API. Each but `send` and `refusal` fails unless the server accepts it. */
export function apiClient(url: string, token = TOKEN) {
  const send = (route: string, body?: unknown, init = {}) => {
    const [method, path] = route.split(' ');
    const headers = { authorization: `Bearer ${token}`, ...(body && { 'content-type': 'application/json' }) };
    return fetch(url + path, { method, headers, body: JSON.stringify(body), ...init });
  };
  const accepted = async (route: string, body?: unknown, init = {}) => {
    const response = await send(route, body, init);
    if (!response.ok) assert.fail(`${route} gave ${response.status}: ${await response.text()}`);
    return response;
  };
  const call = async (route: string, body?: unknown) => {
    const response = await accepted(route, body);
    return response.status === 204 ? undefined : response.json();
  };
  async function* follow(sql: string, more = {}, init = {}) {
    const { body } = await accepted('POST /api/sql', { sql, ...more }, init);
    for await (const line of createInterface({ input: Readable.fromWeb(body) })) yield JSON.parse(line);
  }
  const events = async (sql: string, more = {}) => {
    const all = [];
    for await (const event of follow(sql, more)) if (event.type !== 'progress') all.push(event);
    return all;
  };
  return {
    send,
    call,
    follow,
    events,
    text: async (route: string, body?: unknown) => (await accepted(route, body)).text(),
    async refusal(route: string, body?: unknown) {
      const response = await send(route, body);
      assert.ok(!response.ok, `${route} was accepted`);
      return { status: response.status, ...(await response.json()).error };
    },
    async rows(sql: string, more = {}) {
      const all = await events(sql, more);
      assert.equal(all.at(-1).error, undefined);
      return all.flatMap((event) => event.rows ?? []);
    },
    failure: async (sql: string, more = {}) => (await events(sql, more)).at(-1).error,
    /** The job's details, once they meet the condition. */
    async jobWhen(name: string, condition) {
      for (const deadline = Date.now() + PATIENCE_MILLIS; ; await setTimeout(20)) {
        const job = await call(`GET /api/jobs/${encodeURIComponent(name)}`);
        if (condition(job)) return job;
        assert.ok(Date.now() < deadline, `the job stays as ${JSON.stringify(job)}`);
      }
    },
  };
}

/** A server on a free port, with a lake of its own. `log` gathers its lines. */
export async function openServer({ warehouse, warehouseOptions, home, environment, ...options } = {}) {
  const opened = await openLake({ warehouse, warehouseOptions, home, environment });
  const log = [];
  const server = await startServer(opened.lake, {
    port: 0,
    token: TOKEN,
    readOnlyToken: READ_ONLY_TOKEN,
    log: { write: (line) => log.push(JSON.parse(line)) },
    ...options,
  });
  started.push(server);
  return { ...opened, server, log, api: apiClient(server.url), reader: apiClient(server.url, READ_ONLY_TOKEN) };
}
