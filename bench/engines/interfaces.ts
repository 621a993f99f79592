// Lochan through its command, its HTTP API and its MySQL port. Only time is measured, as the work is another process's.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { createConnection } from 'mysql2/promise';
import { type Answer, isQuery, type Step, scriptOf } from '../../scripts/conformance/script.ts';
import { LOOPBACK } from '../../scripts/peers/servers.ts';
import { messageOf } from '../../src/types/errors.ts';
import { callOf, Tally } from './calls.ts';
import type { Script } from './engines.ts';
import { builtCommand } from './programs.ts';
import { serve, TOKEN } from './served.ts';

type Row = readonly unknown[];

const MARK = 'end of statement';

function sqlOf(statement: string): string {
  const call = callOf(statement);
  return call?.verb === 'objects' ? `SELECT * FROM ${call.table}` : statement;
}

function answerTo(statement: string, rows: readonly Row[]): Answer {
  if (callOf(statement)) {
    const tally = new Tally();
    for (const [key] of rows) tally.add(key);
    return tally.answer;
  }
  return isQuery(statement)
    ? { kind: 'rows', types: '', rows: rows.map((row) => JSON.stringify(row)) }
    : { kind: 'done' };
}

const stepOf = (sql: string, answer: Answer, millis: number): Step => ({
  sql,
  line: 0,
  answer,
  cost: `${millis}, -, -`,
});

async function timeEach(statements: readonly string[], rowsOf: (sql: string) => Promise<Row[]>): Promise<Step[]> {
  const steps: Step[] = [];
  for (const statement of statements) {
    const start = performance.now();
    const answer = await rowsOf(sqlOf(statement)).then(
      (rows) => answerTo(statement, rows),
      (error): Answer => ({ kind: 'failure', message: messageOf(error) }),
    );
    steps.push(stepOf(statement, answer, performance.now() - start));
  }
  return steps;
}

/** One process runs the script and prints JSON lines into a pipe. The times are those of its `--time`. */
export async function throughCommand({ warehouse, statements, file, memory }: Script): Promise<Step[]> {
  writeFileSync(file, scriptOf(statements.flatMap((statement) => [sqlOf(statement), `SELECT '${MARK}' AS mark`])));
  const flags = [
    '--warehouse',
    warehouse,
    '-f',
    file,
    '--format',
    'jsonl',
    '--time',
    ...(memory ? ['--memory', memory] : []),
  ];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [await builtCommand(), 'sql', ...flags], {
    env: { ...process.env, LOCHAN_HOME: dirname(file) },
    maxBuffer: 2 ** 30,
    encoding: 'buffer',
  });
  const times = [...String(stderr).matchAll(/^--~ ([\d.]+) ms/gm)].map(([, millis]) => Number(millis));
  const separator = `${JSON.stringify({ mark: MARK })}\n`;
  let start = 0;
  return statements.map((statement, i) => {
    const end = stdout.indexOf(separator, start);
    const lines = stdout.toString('utf8', start, end).split('\n').slice(0, -1);
    start = end + separator.length;
    const rows = lines.map((line) => Object.values(JSON.parse(line)));
    return stepOf(statement, answerTo(statement, rows), times[2 * i]!);
  });
}

export async function throughHttp({ warehouse, statements, file, memory }: Script): Promise<Step[]> {
  await using server = await serve({ warehouse, home: dirname(file), memory });
  const { id: session } = JSON.parse(await server.call('/api/sessions', {}));
  return await timeEach(statements, async (sql) => {
    const rows: Row[] = [];
    let types: string[] = [];
    for (const line of (await server.call('/api/sql', { sql, session })).trimEnd().split('\n')) {
      const event = JSON.parse(line);
      if (event.type === 'columns') types = event.columns.map(({ type }: { type: string }) => type);
      if (event.type === 'rows') rows.push(...event.rows);
    }
    // Numbers come as text.
    for (const [i, type] of types.entries())
      if (/^(INT|BIGINT|DOUBLE)/.test(type)) for (const row of rows as unknown[][]) row[i] &&= Number(row[i]);
    return rows;
  });
}

export async function throughMysqlPort({ warehouse, statements, file, memory }: Script): Promise<Step[]> {
  await using server = await serve({ warehouse, home: dirname(file), memory });
  const login = { host: LOOPBACK, port: server.mysqlPort, user: 'lake', password: TOKEN, database: 'default' };
  const connection = await createConnection({ ...login, rowsAsArray: true, dateStrings: true });
  const rowsOf = async (sql: string): Promise<Row[]> => (await connection.query(sql))[0] as unknown as Row[];
  return await timeEach(statements, rowsOf).finally(() => connection.end());
}
