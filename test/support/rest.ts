import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { after } from 'node:test';
import { withOptions } from '../../scripts/statements.ts';
import { openLake } from './lake.ts';
import { TOKEN } from './server.ts';

/** The statements by which Lochan or Flink starts to use a server's catalog, under the name `rest`. */
export function useRest(uri: string, options = {}) {
  const all = { type: 'paimon', metastore: 'rest', uri, warehouse: 'lake', 'token.provider': 'bear', token: TOKEN };
  const given = Object.entries({ ...all, ...options }).filter(([, value]) => value !== undefined);
  return [`CREATE CATALOG rest ${withOptions(Object.fromEntries(given))}`, 'USE CATALOG rest'];
}

/** A lake of its own, whose current catalog is the server's. */
export async function openRestClient(uri: string, options = {}, lakeOptions = {}) {
  const { lake } = await openLake(lakeOptions);
  await lake.query(useRest(uri, options).join(';'));
  return lake;
}

/** Sends a request such as `GET /databases` to the catalog `lake`, and gives the answer with its status. */
export async function callRest(uri: string, route: string, body?: unknown, token = TOKEN) {
  const [method, path] = route.split(' ');
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const response = await fetch(`${uri}/v1/lake${path}`, {
    method,
    headers: { authorization: `Bearer ${token}` },
    body: text,
  });
  return { status: response.status, ...(await response.json()) };
}

const gateways = [];
after(() => {
  for (const gateway of gateways) gateway.close().closeAllConnections();
});

/**
 * Stands in front of a server and logs its requests. `intercept(request, forward)` gives the reply as `{ status, body,
 * headers }`, or 'cut' to cut the connection, or nothing to have the request forwarded.
 */
export async function openGateway(target: string, intercept = (_request, _forward) => undefined) {
  const gateway = { uri: '', requests: [], intercept };
  const server = createServer(async (incoming, outgoing) => {
    const { method, url, headers } = incoming;
    const body = (await buffer(incoming)).toString();
    const request = { method, url, path: url.split('?')[0], headers, body };
    gateway.requests.push(request);
    const forward = async (changes = {}) => {
      const own = Object.entries(headers).filter(([name]) => /^(authorization|prefer|x-lochan)/.test(name));
      const response = await fetch(target + (changes.url ?? url), {
        method,
        headers: { ...Object.fromEntries(own), ...changes.headers },
        body: body || undefined,
      });
      return { status: response.status, body: await response.text() };
    };
    const reply = (await gateway.intercept(request, forward)) ?? (await forward());
    if (reply === 'cut') outgoing.destroy();
    else {
      const text = typeof reply.body === 'string' ? reply.body : JSON.stringify(reply.body);
      outgoing.writeHead(reply.status ?? 200, reply.headers).end(text);
    }
  });
  gateways.push(server.listen(0, '127.0.0.1'));
  await once(server, 'listening');
  return Object.assign(gateway, { uri: `http://127.0.0.1:${server.address().port}` });
}
