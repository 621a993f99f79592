// A process that copies the shop into a warehouse, watched from outside through /proc and the tables' snapshot files.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { scriptOf } from '../../scripts/conformance/script.ts';
import type { MysqlServer } from '../../scripts/mysql/server.ts';
import { projectPath } from '../../scripts/project.ts';
import { withOptions } from '../../scripts/statements.ts';
import type { Command } from '../engines/programs.ts';

export type CopierName = 'lochan' | 'flink';

export interface Setup {
  /** The path of `lochan`. */
  readonly command: string;
  readonly mysql: MysqlServer;
  readonly folder: string;
  readonly buckets: number;
  readonly memory: string | undefined;
}

/** An APPEND commit: when it became readable, and the records of all such commits up to it. */
interface Commit {
  readonly time: number;
  readonly records: number;
}

const POLL_MILLIS = 100;
const PATIENCE_MILLIS = 300_000;
const MILLIS_PER_TICK = 10;

export class Copier implements AsyncDisposable {
  readonly warehouse: string;
  readonly launched: number;
  private readonly child: ChildProcess;
  private readonly exited: Promise<unknown>;
  private readonly tables = new Map<string, { snapshots: number; commits: Commit[] }>();
  private output = '';

  constructor(name: CopierName, setup: Setup) {
    this.warehouse = join(setup.folder, 'warehouse');
    const { program, args, variables } = (name === 'flink' ? flinkCommand : lochanCommand)(setup, this.warehouse);
    this.launched = Date.now();
    this.child = spawn(program, args, { env: { ...process.env, LOCHAN_HOME: setup.folder, ...variables } });
    this.exited = once(this.child, 'exit');
    for (const stream of [this.child.stdout!, this.child.stderr!]) {
      stream.on('data', (text) => {
        this.output = (this.output + text).slice(-4000);
      });
    }
  }

  get cpuMillis(): number {
    const [user, system] = this.proc('stat').split(') ')[1]!.split(' ').slice(11, 13);
    return (Number(user) + Number(system)) * MILLIS_PER_TICK;
  }

  get peakMebibytes(): number {
    return Number(/VmHWM:\s*(\d+)/.exec(this.proc('status'))![1]) / 1024;
  }

  /** A walk of the whole warehouse would trip over folders that come and go. */
  get dataFiles(): number {
    const within = (folder: string, pattern: RegExp): string[] =>
      readdirSync(folder).flatMap((name) => (pattern.test(name) ? join(folder, name) : []));
    return within(join(this.warehouse, 'default.db'), /^[^.]/)
      .flatMap((table) => within(table, /^bucket-/))
      .flatMap((bucket) => within(bucket, /^data-/)).length;
  }

  /** Waits until a table's commits hold this many records, and gives the commit that brought them there. */
  async reached(records: number, table = 'orders'): Promise<Commit> {
    for (const deadline = Date.now() + PATIENCE_MILLIS; ; await setTimeout(POLL_MILLIS)) {
      const commit = this.commitsOf(table).find((commit) => commit.records >= records);
      if (commit) return commit;
      if (this.child.exitCode !== null || this.child.signalCode !== null || Date.now() > deadline) {
        throw new Error(`table ${table} never reached ${records} records:\n${this.output}`);
      }
    }
  }

  /** Freezes the process during `task`, and returns when it was let go. */
  async frozen(task: () => Promise<unknown>): Promise<number> {
    this.child.kill('SIGSTOP');
    await task();
    this.child.kill('SIGCONT');
    return Date.now();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.child.kill('SIGKILL');
    await this.exited;
  }

  private commitsOf(table: string): readonly Commit[] {
    const seen = this.tables.get(table) ?? { snapshots: 0, commits: [] };
    this.tables.set(table, seen);
    for (; ; seen.snapshots++) {
      const path = join(this.warehouse, 'default.db', table, 'snapshot', `snapshot-${seen.snapshots + 1}`);
      if (!existsSync(path)) return seen.commits;
      const { commitKind, deltaRecordCount } = JSON.parse(readFileSync(path, 'utf8'));
      const records = (seen.commits.at(-1)?.records ?? 0) + deltaRecordCount;
      // Giving the file its name sets this time.
      if (commitKind === 'APPEND') seen.commits.push({ time: statSync(path).ctimeMs, records });
    }
  }

  private proc(file: string): string {
    return readFileSync(`/proc/${this.child.pid}/${file}`, 'utf8');
  }
}

/** With Lochan's defaults, which include TLS. */
function lochanCommand({ command, mysql, folder, buckets, memory }: Setup, warehouse: string): Command {
  const { hostname, port, username, password } = mysql;
  const pipeline = {
    source: { type: 'mysql', hostname, port, username, password, tables: 'shop.\\.*', 'server-id': 5400 },
    sink: { type: 'paimon', 'catalog.properties.warehouse': warehouse, 'table.properties.bucket': buckets },
    route: [{ 'source-table': 'shop.\\.*', 'sink-table': 'default.<>', 'replace-symbol': '<>' }],
  };
  const file = join(folder, 'pipeline.yaml');
  writeFileSync(file, JSON.stringify(pipeline));
  const limit = memory === undefined ? [] : ['--memory', memory];
  return {
    program: process.execPath,
    args: [command, 'run', file, '--warehouse', warehouse, ...limit],
  };
}

const COLUMNS = `(id BIGINT, customer_id INT, product_id INT, quantity INT, amount DECIMAL(12, 2), status STRING,
  note STRING, order_date DATE, updated_at TIMESTAMP(3), PRIMARY KEY (id) NOT ENFORCED)`;

/** The fastest way that was found: Paimon's own sync action, and the default size of chunks, are several times slower. */
function flinkCommand({ mysql, folder, buckets }: Setup, warehouse: string): Command {
  const { hostname, port, username, password } = mysql;
  const settings = {
    'execution.runtime-mode': 'streaming',
    'execution.checkpointing.interval': '2 s',
    'parallelism.default': availableParallelism(),
    'table.exec.resource.default-parallelism': availableParallelism(),
    // The process is frozen for a while.
    'heartbeat.timeout': '1 h',
  };
  const source = {
    connector: 'mysql-cdc',
    hostname,
    port: String(port),
    username,
    password,
    'database-name': 'shop',
    'table-name': 'orders',
    'server-id': '5400-5499',
    'server-time-zone': 'UTC',
    'scan.incremental.snapshot.chunk.size': '100000',
  };
  const file = join(folder, 'copy.sql');
  writeFileSync(
    file,
    scriptOf([
      ...Object.entries(settings).map(([key, value]) => `SET '${key}' = '${value}'`),
      `CREATE TEMPORARY TABLE source ${COLUMNS} ${withOptions(source)}`,
      `CREATE TABLE orders ${COLUMNS} ${withOptions({ bucket: String(buckets) })}`,
      'INSERT INTO orders SELECT * FROM source',
    ]),
  );
  const program = projectPath('peers/mysql-cdc/flink-sql');
  // Fetches the jars, which is not to be timed.
  execFileSync(program, ['--classpath'], { stdio: ['ignore', 'ignore', 2] });
  const variables = { JAVA_OPTS: process.env.JAVA_OPTS ?? '-Xmx4g -XX:+UseParallelGC', TMPDIR: folder };
  return { program, args: ['--warehouse', warehouse, file], variables };
}
