import { after, before } from 'node:test';
import { missingForMysql } from '../../scripts/mysql/install.ts';
import { type MysqlServer, type MysqlSettings, startMysql } from '../../scripts/mysql/server.ts';
import { needs } from './needs.ts';

export { type MysqlServer, startMysql };

export const needsMysql = needs(missingForMysql('8.4'));
export const needsMysql80 = needs(missingForMysql('8.0'));

/** One server for the tests of a `describe(name, needsMysql, …)`. Its members are there once the first test runs. */
export function sharedMysql(settings?: MysqlSettings) {
  const server = {} as MysqlServer;
  before(async () => {
    Object.assign(server, await startMysql(settings));
  });
  after(() => server.stop?.());
  return server;
}

/** The options with which a source logs in. */
export function loginOf({ hostname, port, username, password }: MysqlServer) {
  return { hostname, port: String(port), username, password };
}

/** The `source` and `sink` blocks of a pipeline that copies the database `shop`. */
export function pipelineFrom(server: MysqlServer, warehouse: string, sourceOptions = {}) {
  const source = { type: 'mysql', ...loginOf(server), tables: 'shop.\\.*', ...sourceOptions };
  const lines = Object.entries(source).map(([key, value]) => `  ${key}: ${value}\n`);
  return `source:\n${lines.join('')}sink:\n  type: paimon\n  catalog.properties.warehouse: ${warehouse}\n`;
}
