import { after } from 'node:test';
import { createConnection } from 'mysql2/promise';
import { LOOPBACK } from '../../scripts/peers/servers.ts';
import { Admission } from '../../src/server/admission.ts';
import { startMysqlPort } from '../../src/server/mysql/port.ts';
import { openLake } from './lake.ts';

export const TOKENS = { full: 'full-t0ken', readOnly: 'read-t0ken' };

export const AWKWARD_NAME = 'it\'s a \\ "test"\né';

/** A table with a column of each kind, and a view whose query takes hours. */
const SHOP = `
  CREATE DATABASE shop;
  USE shop;
  CREATE TABLE kinds (
    id BIGINT COMMENT 'the key', ok BOOLEAN, name STRING, price DECIMAL(10, 2), born DATE, seen TIMESTAMP(3), raw BYTES,
    tags ARRAY<INT>, code VARCHAR(20), share FLOAT, mass DOUBLE, opens TIME(3), paid TIMESTAMP_LTZ(6),
    PRIMARY KEY (id) NOT ENFORCED
  ) COMMENT 'it''s all' WITH ('bucket' = '1');
  INSERT INTO kinds VALUES
    (1, TRUE, '${AWKWARD_NAME.replace("'", "''")}', -0.05, DATE '2020-01-01', TIMESTAMP '2020-01-01 01:02:03.4', X'00ff',
     ARRAY[1, 2], 'v', 1.5, 1e20, TIME '01:02:03', TIMESTAMP '2020-01-01 00:00:00.000001');
  INSERT INTO kinds (id) VALUES (2);
  CREATE VIEW digits AS SELECT * FROM (VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)) AS t (d);
  CREATE VIEW endless AS
    WITH n AS (SELECT a.d + b.d * 10 + c.d * 100 AS n FROM digits a, digits b, digits c)
    SELECT MAX(a.n + b.n + c.n + d.n) AS n FROM n a, n b, n c, n d WHERE a.n + b.n <> c.n * d.n`;

const endings = [];
after(async () => {
  for (const end of endings.reverse()) await end();
});

/** A port on a lake with the database `shop`. It and its connections end after the file's last test. */
export async function openPort(options = {}) {
  const { lake, warehouse } = await openLake();
  await lake.query(SHOP);
  const logged = [];
  const log = (fields, message) => logged.push({ ...fields, message });
  const outcomes = [];
  const server = await startMysqlPort({
    host: LOOPBACK,
    port: 0,
    tokens: TOKENS,
    admission: new Admission(2),
    log: { warn: log, error: log },
    onQuery: (outcome) => outcomes.push(outcome),
    openSession(access) {
      const session = lake.openSession({ readOnly: access !== 'full', allowedPaths: [] });
      session.session.settings.set('table.local-time-zone', 'UTC');
      return session;
    },
    ...options,
  });
  endings.push(() => server.close());
  const connect = async (settings = {}) => {
    const connection = await createConnection({
      host: LOOPBACK,
      port: server.port,
      user: 'anyone',
      password: TOKENS.full,
      database: 'shop',
      dateStrings: true,
      supportBigNumbers: true,
      ...settings,
    });
    endings.push(() => connection.destroy());
    return connection.on('error', () => {});
  };
  return { lake, warehouse, server, connect, logged, outcomes };
}
