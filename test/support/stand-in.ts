import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { LOOPBACK } from '../../scripts/peers/servers.ts';
import { systemEnvironment } from '../../src/types/environment.ts';

/** It never waits, and notes each pause that it was asked for. */
export function hastyEnvironment(overrides = {}) {
  const pauses: number[] = [];
  return { ...systemEnvironment, pauses, sleep: async (millis) => void pauses.push(millis), ...overrides };
}

/**
 * An HTTP server on a free loopback port, which does not keep the process alive. `answer` gets each request and gives
 * `{ status, headers, body }`, or `'cut'` to cut the connection.
 */
export async function standIn(answer) {
  const requests = [];
  const server = http.createServer(async (incoming, outgoing) => {
    const [path, search] = incoming.url!.split('?');
    const query = Object.fromEntries(new URLSearchParams(search));
    const request = { method: incoming.method, path, query, headers: incoming.headers, body: await buffer(incoming) };
    requests.push(request);
    const reply = await answer(request);
    if (reply === 'cut') outgoing.destroy();
    else outgoing.writeHead(reply.status ?? 200, reply.headers).end(reply.body);
  });
  server.on('connection', (socket) => socket.unref());
  await once(server.listen(0, LOOPBACK).unref(), 'listening');
  return { endpoint: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`, requests };
}

/** The reply with which S3 and OSS refuse. */
export function xmlError(status: number, code: string, more = '', headers = {}) {
  return {
    status,
    headers,
    body: `<?xml version="1.0" encoding="UTF-8"?>\n<Error><Code>${code}</Code>${more}</Error>`,
  };
}
