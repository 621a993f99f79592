import assert from 'node:assert/strict';
import { openLake, recordedRows } from './lake.ts';

let count = 0;

/**
 * A new database on the server, a lake, and a pipeline between them. In SQL, YAML and messages the database is called `db`.
 * `parts` holds more lines for the blocks of the YAML.
 */
export async function pipelineFixture(mysql, before: string, parts: Record<string, string> = {}) {
  const database = `d${++count}x`;
  const real = (text: string) => text.replace(/\bdb(?=\b|_\d)/g, database);
  const source = (sql: string) => mysql.query(real(`USE db; ${sql}`));
  await mysql.query(`CREATE DATABASE ${database}`);
  await source(before);
  const { lake, warehouse, home } = await openLake();
  const notices: string[] = [];
  const options = {
    once: true,
    onNotice: ({ level, message }) => notices.push(`${level}: ${message.replaceAll(database, 'db')}`),
  };
  const yaml = (changed: Record<string, string> = {}) => {
    const { tables = String.raw`db.\.*`, ...all } = { ...parts, ...changed };
    const { hostname, port, username, password } = mysql;
    const login = `type: mysql\nhostname: ${hostname}\nport: ${port}\nusername: ${username}\npassword: ${password}`;
    const blocks = {
      ...all,
      source: `${login}\ntables: ${tables}\n${all.source ?? ''}`,
      sink: `type: paimon\n${all.sink ?? ''}`,
    };
    const indented = Object.entries(blocks).map(([key, lines]) => `${key}:\n${lines.replace(/^/gm, '  ')}\n`);
    return real(indented.join(''));
  };
  const fixture = {
    lake,
    warehouse,
    home,
    notices,
    options,
    real,
    source,
    yaml,
    /** Runs the pipeline until it has caught up. */
    run: async (changed = {}, more = {}) => (await lake.runPipeline(yaml(changed), { ...options, ...more })).done,
    sql: (sql: string) => lake.query(real(sql), options),
    rows: async (sql: string) =>
      (await recordedRows(lake, real(sql)))
        .map((row) => row.replaceAll(database, 'db'))
        .sort()
        .join(' '),
    /** Such as `id INT NOT NULL, name STRING`. */
    async columns(table: string) {
      const rows = await lake.query(real(`DESCRIBE ${table}`));
      return rows.map((row) => `${row.name} ${row.type}${row.null ? '' : ' NOT NULL'}`).join(', ');
    },
    fails: (promise: Promise<unknown>, message: RegExp) =>
      assert.rejects(promise, (error: Error) => {
        assert.match(error.message.replaceAll(database, 'db'), message);
        return true;
      }),
    noticed: (message: RegExp) => assert.match(notices.join('\n'), message),
  };
  return fixture;
}
