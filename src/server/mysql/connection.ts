// One connection: its login, and then its commands, one at a time.

import type { Socket } from 'node:net';
import type { SecureContext } from 'node:tls';
import type { Constant } from '../../sql/parse/ast.ts';
import { types } from '../../types/data-type.ts';
import { LochanError, messageOf } from '../../types/errors.ts';
import type { Tokens } from '../access.ts';
import type { Admission } from '../admission.ts';
import { answer, sendColumns } from './answer.ts';
import { Client, type Neighbourhood, type Peer } from './client.ts';
import { CODES, codeOf, PortError } from './errors.ts';
import { PreparedStatements } from './prepared.ts';
import { Channel } from './protocol/channel.ts';
import { Handshake, type Login, terminated } from './protocol/login.ts';
import { columnPacket, eofPacket, errorPacket, okPacket, preparedPacket } from './protocol/packets.ts';
import { Request } from './protocol/request.ts';
import type { RowFormat } from './protocol/rows.ts';
import { runStatement, splitRequest, type Written } from './statements.ts';

const Command = {
  quit: 0x01,
  useDatabase: 0x02,
  query: 0x03,
  listFields: 0x04,
  statistics: 0x09,
  kill: 0x0c,
  ping: 0x0e,
  changeUser: 0x11,
  prepare: 0x16,
  execute: 0x17,
  sendPiece: 0x18,
  closeStatement: 0x19,
  resetStatement: 0x1a,
  setOption: 0x1b,
  reset: 0x1f,
} as const;

const LOGIN_MILLIS = 10_000;
const LONGEST_SHOWN_QUERY = 1000;

type Log = (fields: object, message: string) => void;

export interface ConnectionHost extends Neighbourhood {
  readonly tokens: Tokens;
  readonly admission: Admission;
  readonly tls: SecureContext | undefined;
  readonly log: { readonly warn: Log; readonly error: Log };
  onQuery?(outcome: 'ok' | 'error' | 'cancelled', millis: number): void;
}

export class Connection implements Peer {
  readonly address: string;
  client: Client | undefined;
  private readonly channel: Channel;
  private readonly handshake: Handshake;
  private readonly prepared: PreparedStatements;
  private allowsScripts = false;
  private running: AbortController | undefined;

  constructor(
    readonly id: number,
    socket: Socket,
    private readonly host: ConnectionHost,
  ) {
    this.address = `${socket.remoteAddress}:${socket.remotePort}`;
    this.channel = new Channel(socket);
    this.handshake = new Handshake(this.channel, host.tokens);
    this.prepared = new PreparedStatements(host.maxRequestBytes);
    this.channel.gone.addEventListener('abort', () => this.interrupt());
  }

  interrupt(): void {
    this.running?.abort();
  }

  close(): void {
    this.interrupt();
    this.channel.destroy();
  }

  /** Resolves when the connection has ended, however that came about. */
  async serve(): Promise<void> {
    const { channel, host } = this;
    try {
      if (host.peers.size > host.maxConnections)
        throw new PortError(
          CODES.tooManyConnections,
          `the server has its ${host.maxConnections} connections; close some`,
        );
      await this.logIn(() => this.handshake.logIn(this.id, host.tls));
      this.allowsScripts = this.handshake.allowsScripts;
      while (await this.serveCommand(this.client!));
    } catch (error) {
      if (codeOf(error) === CODES.accessDenied) host.log.warn({ address: this.address }, 'MySQL login refused');
      channel.send(errorPacket(error));
    } finally {
      channel.end();
      await this.client?.lake.close();
    }
  }

  private async logIn(identify: () => Promise<Login>): Promise<void> {
    const timer = setTimeout(() => this.close(), LOGIN_MILLIS);
    await this.begin(await identify().finally(() => clearTimeout(timer)));
  }

  private async begin(login: Login): Promise<void> {
    const client = await Client.open(this.host, this, login);
    await this.client?.lake.close();
    this.client = client;
    this.prepared.clear();
    this.channel.send(okPacket(client.ending()));
  }

  /** False if the client has left. */
  private async serveCommand(client: Client): Promise<boolean> {
    const { channel } = this;
    await channel.flush(client.variables.millis('net_write_timeout'));
    channel.expectWithin(client.variables.millis('wait_timeout'));
    const packet = await channel.read(this.host.maxRequestBytes);
    channel.expectWithin(0);
    if (!packet || packet[0] === Command.quit || channel.gone.aborted) return false;
    const request = new Request(packet);
    const command = request.uint(1);
    // A failed login ends the connection.
    if (command === Command.changeUser) await this.logIn(() => this.handshake.changeUser(request));
    else await this.dispatch(command, request, client).catch((error) => this.fail(error, client));
    return true;
  }

  private fail(cause: unknown, client: Client): void {
    const error = client.lake.session.presentError(cause);
    if (error instanceof LochanError ? error.kind === 'internal' : !(error instanceof PortError))
      this.host.log.error({ address: this.address, error: messageOf(error) }, 'MySQL statement failed');
    client.diagnose('Error', error);
    this.channel.send(errorPacket(error));
  }

  private async dispatch(command: number, request: Request, client: Client): Promise<void> {
    const { channel } = this;
    switch (command) {
      case Command.query: {
        const statements = splitRequest(request.take(request.remaining), client);
        if (statements.length > 1 && !this.allowsScripts)
          throw new PortError(
            CODES.syntax,
            "the request holds several statements; send one, or turn on the driver's option for several",
          );
        for (const written of statements) await this.run(written, [], 'text', written !== statements.at(-1), client);
        return;
      }
      case Command.prepare:
        return this.prepare(request.take(request.remaining), client);
      case Command.execute: {
        const { written, parameters } = this.prepared.get(request.uint(4));
        // The flags may ask for a cursor, which a server is free not to open.
        request.skip(5);
        return this.run(written, parameters.read(request), 'binary', false, client);
      }
      case Command.sendPiece:
        return this.prepared.addPiece(request.uint(4), request.uint(2), request.take(request.remaining));
      case Command.closeStatement:
        return this.prepared.close(request.uint(4));
      case Command.resetStatement:
        this.prepared.get(request.uint(4)).parameters.reset();
        break;
      case Command.useDatabase:
        await client.use(request.text(request.remaining));
        break;
      case Command.kill:
        client.kill(request.uint(4), false);
        break;
      case Command.ping:
        break;
      case Command.reset: {
        const { current } = client.lake;
        await this.begin({ user: client.user, access: client.access, database: '' });
        this.client!.lake.session.current = current;
        return;
      }
      case Command.setOption:
        this.allowsScripts = request.uint(2) === 0;
        return channel.send(eofPacket(client.ending()));
      case Command.listFields: {
        const { fields } = await client.describe({ ...client.lake.current, name: terminated(request) });
        // Each ends with its default, here NULL.
        for (const field of fields) channel.send(Buffer.concat([columnPacket(field), Buffer.of(0xfb)]));
        return channel.send(eofPacket(client.ending()));
      }
      case Command.statistics:
        return channel.send(
          Buffer.from(`Uptime: ${client.serverStatus.Uptime}  Threads: ${client.serverStatus.Threads_connected}`),
        );
      default:
        throw new PortError(
          CODES.unknownCommand,
          `the command 0x${command.toString(16)} of MySQL's protocol is not supported`,
        );
    }
    channel.send(okPacket(client.ending()));
  }

  private async prepare(text: Buffer, client: Client): Promise<void> {
    const { channel } = this;
    const { id, parameterCount: count, fields } = await this.prepared.add(text, client);
    channel.send(preparedPacket(id, fields.length, count));
    if (count > 0) sendColumns(channel, client, Array(count).fill({ name: '?', type: types.varchar(255) }));
    if (fields.length > 0) sendColumns(channel, client, fields);
  }

  private async run(
    written: Written,
    parameters: readonly Constant[],
    format: RowFormat,
    hasMore: boolean,
    client: Client,
  ): Promise<void> {
    const { channel } = this;
    const { text, tokens } = written;
    const [first, second] = tokens.map(({ key }) => key);
    const isQuery = first === 'SELECT' || first === 'WITH';
    if (first !== 'SHOW' || (second !== 'WARNINGS' && second !== 'ERRORS')) client.diagnostics = [];
    const running = new AbortController();
    const { signal } = running;
    const limit = isQuery ? client.variables.millis('max_execution_time') : 0;
    const timeOut = (): void =>
      running.abort(new PortError(CODES.timedOut, `the query ran longer than max_execution_time, ${limit} ms`));
    const timer = limit > 0 ? setTimeout(timeOut, limit) : undefined;
    const since = client.now;
    const start = tokens[0]!.start;
    const query = isQuery ? text.slice(start, Math.min(tokens.at(-1)!.start, start + LONGEST_SHOWN_QUERY)) : undefined;
    [this.running, client.activity] = [running, { running: true, since, query }];
    if (channel.gone.aborted) running.abort();
    try {
      const answering = { channel, client, format, hasMore, signal };
      await this.host.admission.run(() =>
        runStatement(written, parameters, client, signal, (result) => answer(result, answering)),
      );
      this.host.onQuery?.('ok', client.now - since);
    } catch (error) {
      this.host.onQuery?.(signal.aborted ? 'cancelled' : 'error', client.now - since);
      throw signal.reason instanceof PortError ? signal.reason : error;
    } finally {
      clearTimeout(timer);
      [this.running, client.activity] = [undefined, { running: false, since: client.now }];
    }
  }
}
