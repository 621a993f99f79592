// Runs cases in the format of test/ingest-cases/README.md.
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { connect, type Job } from '../../src/index.ts';
import { backquote } from '../../src/types/data-type.ts';
import { describeMismatch, runScript } from '../conformance/run.ts';
import { type MysqlServer, startMysql } from '../mysql/server.ts';

/** How long a pipeline may go without committing a row before its answers count as wrong. */
const PATIENCE_MILLIS = 20_000;
const POLL_MILLIS = 100;
/** Statements whose effects outlast the case's databases. */
const CHANGES_SERVER = /\b(GLOBAL|PERSIST|USER|GRANT|RESET|INSTALL|XA)\b/i;

/** The cases at a path, which is a case or a folder with cases at any depth. */
export function casesAt(path: string): string[] {
  if (!statSync(path).isDirectory()) return [];
  const files = readdirSync(path, { recursive: true, encoding: 'utf8' });
  return files.flatMap((file) => (basename(file) === 'pipeline.yaml' ? join(path, dirname(file)) : [])).sort();
}

/** Cases share a server for as long as they leave it as they found it. */
export class CaseRunner {
  private server: MysqlServer | undefined;

  /** Gives the mismatches. */
  async run(folder: string): Promise<string[]> {
    this.server ??= await startMysql();
    const read = (name: string): string => readFileSync(join(folder, name), 'utf8');
    const [before, yaml, during] = [read('before.sql'), read('pipeline.yaml'), read('during.sql')];
    const scratch = mkdtempSync(join(tmpdir(), 'lochan-case-'));
    try {
      await dropDatabases(this.server);
      await runOnMysql(this.server, before);
      return await runPipeline(this.server, scratch, { yaml, during, expect: join(folder, 'expect.sql') });
    } finally {
      rmSync(scratch, { recursive: true, force: true });
      if (CHANGES_SERVER.test(before + during)) await this.stop();
    }
  }

  async stop(): Promise<void> {
    await this.server?.stop();
    this.server = undefined;
  }
}

async function runPipeline(
  server: MysqlServer,
  scratch: string,
  { yaml, during, expect }: Record<'yaml' | 'during' | 'expect', string>,
): Promise<string[]> {
  const { hostname, port, username, password } = server;
  const warehouse = join(scratch, 'warehouse');
  const login = Object.entries({ hostname, host: hostname, port: String(port), username, password });
  const variables = { warehouse, ...Object.fromEntries(login.map(([name, value]) => [`mysql.${name}`, value])) };
  const mismatches = async (): Promise<string[]> =>
    (await runScript(expect, { warehouse })).map((mismatch) => describeMismatch(expect, mismatch));
  const lake = await connect({ warehouse, home: join(scratch, 'home'), variables });
  try {
    for (const [, name] of yaml.matchAll(/\$\{secret_values\.([^}]+)\}/g)) {
      await lake.secrets.set(name!, /user(name)?$/i.test(name!) ? username : password);
    }
    const job = await lake.runPipeline(yaml);
    if (!(await whileRunning(job, async () => job.status.caughtUp))) return ['the snapshot was not committed in time'];
    await runOnMysql(server, during);
    if (!(await whileRunning(job, async () => job.status.caughtUp && (await mismatches()).length === 0))) {
      return await mismatches();
    }
    // The answers may have been right only on the way, so a second run takes whatever is left.
    await job.stop();
    await (await lake.runPipeline(yaml, { once: true })).done;
    return await mismatches();
  } finally {
    await lake.close();
  }
}

/** Waits for the condition, and gives false if the job comes to rest without it. Throws if the job ends. */
async function whileRunning(job: Job, condition: () => Promise<boolean>): Promise<boolean> {
  for (let [rows, since] = [-1, 0]; ; await setTimeout(POLL_MILLIS)) {
    const holds = await condition();
    if (!['starting', 'running'].includes(job.status.state)) {
      await job.done;
      throw new Error('the pipeline has ended');
    }
    if (holds) return true;
    if (job.status.rows !== rows) [rows, since] = [job.status.rows, Date.now()];
    if (Date.now() - since > PATIENCE_MILLIS) return false;
  }
}

async function runOnMysql(server: MysqlServer, script: string): Promise<void> {
  const connection = await server.connect();
  try {
    await connection.query('SET NAMES utf8mb4');
    for (const statement of script.split(/(?<!^[ \t]*-- .*);[ \t\r]*$/m)) {
      if (statement.trim() !== '') await connection.query(statement.trim());
    }
  } finally {
    await connection.end();
  }
}

async function dropDatabases(server: MysqlServer): Promise<void> {
  const databases = await server.query<{ Database: string }>(
    "SHOW DATABASES WHERE `Database` NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')",
  );
  await server.query('SET foreign_key_checks = 0');
  for (const { Database } of databases) await server.query(`DROP DATABASE ${backquote(Database)}`);
}
