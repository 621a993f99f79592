import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { freePort } from '../../scripts/peers/servers.ts';
import { type ServeProcess, startServeProcess } from '../../scripts/serve-process.ts';
import { builtCommand } from './programs.ts';

export const TOKEN = 'benchmark';

export interface Served extends ServeProcess {
  readonly mysqlPort: number;
  /** Gives the answer of the API, and throws if that is a failure. With a body it is a POST. */
  call(path: string, body?: object): Promise<string>;
}

interface Setup {
  readonly warehouse: string;
  readonly home: string;
  readonly memory: string | undefined;
}

const agent = new Agent({ keepAlive: true });

/** Starts `lochan serve`. */
export async function serve({ warehouse, home, memory }: Setup): Promise<Served> {
  const [command, mysqlPort] = [await builtCommand(), await freePort()];
  const flags = ['--warehouse', warehouse, '--mysql-port', String(mysqlPort), ...(memory ? ['--memory', memory] : [])];
  const server = await startServeProcess([command, 'serve', ...flags], { LOCHAN_HOME: home, LOCHAN_TOKEN: TOKEN });
  return { ...server, mysqlPort, call: (path, body) => call(server.url + path, body) };
}

/** Not `fetch`, which would take much of the CPU that the server needs. */
function call(url: string, body: object | undefined): Promise<string> {
  const headers = { authorization: `Bearer ${TOKEN}`, ...(body && { 'content-type': 'application/json' }) };
  return new Promise((resolve, reject) => {
    request(url, { agent, headers, method: body ? 'POST' : 'GET' }, async (response) => {
      const answer = await text(response);
      if (response.statusCode! < 300 && !answer.includes('{"type":"error"')) resolve(answer);
      else reject(new Error(`${url} failed: ${answer.slice(-2000)}`));
    })
      .on('error', reject)
      .end(body && JSON.stringify(body));
  });
}
