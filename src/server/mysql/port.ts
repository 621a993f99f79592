// The port on which MySQL's clients and drivers query the lake.
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { createSecureContext, type SecureContextOptions } from 'node:tls';
import { LochanError, messageOf } from '../../types/errors.ts';
import { Connection, type ConnectionHost } from './connection.ts';

export interface MysqlPortOptions
  extends Pick<ConnectionHost, 'tokens' | 'admission' | 'openSession' | 'log' | 'onQuery'> {
  readonly host: string;
  /** 0 takes a free one. */
  readonly port: number;
  /** With it, clients must use TLS. */
  readonly tls?: Pick<SecureContextOptions, 'cert' | 'key'> | undefined;
  /** `max_allowed_packet`; 16 MB by default. */
  readonly maxRequestBytes?: number | undefined;
  readonly maxConnections?: number | undefined;
}

export interface MysqlPort {
  readonly port: number;
  readonly connections: number;
  /** Cancels what is running, and ends all connections. */
  close(): Promise<void>;
}

export async function startMysqlPort(options: MysqlPortOptions): Promise<MysqlPort> {
  const { tls, maxRequestBytes = 2 ** 24, maxConnections = 500 } = options;
  const peers = new Map<number, Connection>();
  const served = new Set<Promise<void>>();
  const limits = { maxRequestBytes, maxConnections };
  const host: ConnectionHost = {
    ...options,
    ...limits,
    peers,
    tls: tls && createSecureContext(tls),
    startedAt: performance.now(),
  };
  let lastId = 0;

  const server = createServer({ noDelay: true, keepAlive: true, keepAliveInitialDelay: 60_000 }, (socket) => {
    lastId = (lastId % 0x7fff_ffff) + 1;
    const connection = new Connection(lastId, socket, host);
    peers.set(connection.id, connection);
    const serving = connection.serve().finally(() => {
      peers.delete(connection.id);
      served.delete(serving);
    });
    served.add(serving);
  });
  await once(server.listen(options.port, options.host), 'listening').catch((cause) => {
    throw new LochanError(
      'unavailable',
      `cannot open the MySQL port: ${messageOf(cause)}; choose another with --mysql-port`,
      { cause },
    );
  });
  server.on('error', (error) =>
    options.log.error({ error: messageOf(error) }, 'MySQL port failed to accept a connection'),
  );

  return {
    port: (server.address() as AddressInfo).port,
    get connections() {
      return peers.size;
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      for (const connection of peers.values()) connection.close();
      await Promise.all([closed, ...served]);
    },
  };
}
