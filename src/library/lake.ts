import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { canonicalPath } from '../catalog/location.ts';
import { Secrets } from '../catalog/secrets.ts';
import type { ConnectorContext } from '../connectors/connector.ts';
import { holdFailure } from '../connectors/hold-failure.ts';
import type { FileSource } from '../connectors/load/open-file.ts';
import { Engine } from '../engine/engine.ts';
import type { Work, WorkOptions } from '../engine/work.ts';
import type { VerifyReport } from '../ingest/verify/report.ts';
import type { Job, JobOptions } from '../jobs/status.ts';
import type { Restrictions } from '../session/access/access.ts';
import { shapeOf } from '../session/describe.ts';
import { execute } from '../session/execute.ts';
import { checkedFunction, type ScalarFunction } from '../session/functions.ts';
import { beginRun, beginScript, type ScriptRun } from '../session/run.ts';
import { openConnection, type Scope, Session } from '../session/session.ts';
import { listNames } from '../session/show.ts';
import type { Statement } from '../sql/parse/ast.ts';
import { parseScript } from '../sql/parse/parse.ts';
import { LocalStore } from '../storage/local-store.ts';
import { isStoreOption, openStore } from '../storage/open-store.ts';
import { type Environment, systemEnvironment } from '../types/environment.ts';
import { invalid } from '../types/errors.ts';
import { optionTypes } from '../types/options.ts';
import type { Row } from '../types/values.ts';
import { JOB_OPTIONS, requireKnownOptions, tableName, WORK_OPTIONS } from './arguments.ts';
import type { Checkup } from './doctor.ts';
import type { PipelineOptions, PipelineText } from './jobs.ts';
import { LakeTable } from './lake-table.ts';
import type { LoadOptions, LoadResult } from './load.ts';
import { constantsOf } from './parameters.ts';
import { changeRows, type RowChange, resultOf, type StatementResult } from './result.ts';
import { Rows } from './rows.ts';
import type { VerifyOptions } from './verify.ts';

type Variables = Readonly<Record<string, string>>;
type Manner = Pick<ScriptRun, 'mode' | 'looseTypes'>;

export interface ConnectOptions {
  /** The folder of the catalog `lake`, or a place such as `s3://bucket/lake`; `./warehouse` by default. */
  readonly warehouse?: string | undefined;
  /** How a remote warehouse is reached, such as `s3.endpoint`. A value may refer to a secret. */
  readonly warehouseOptions?: Readonly<Record<string, string>> | undefined;
  /** The folder of saved catalogs and secrets; by default `LOCHAN_HOME`, or else `~/.lochan`. */
  readonly home?: string | undefined;
  /** Bytes, or text such as `'2GB'`; by default half of what the machine or container allows. */
  readonly memory?: number | string | undefined;
  readonly threads?: number | undefined;
  /** The values of `${name}` in SQL. */
  readonly variables?: Variables | undefined;
  /** Takes the lines of the `print` connector, instead of the process's own streams. */
  readonly print?: ConnectorContext['print'] | undefined;
  /** Replaces the clock and the source of randomness. */
  readonly environment?: Environment | undefined;
}

export interface ExecuteOptions extends WorkOptions, JobOptions {
  /** The values of the script's `?`, in order. */
  readonly parameters?: readonly unknown[] | undefined;
  /** Added to the connection's. */
  readonly variables?: Variables | undefined;
}

export interface SessionOptions extends Restrictions, Pick<ConnectOptions, 'print'> {
  /** Added to the connection's. */
  readonly variables?: Variables | undefined;
}

/** Opens a warehouse. Nothing is written until a statement asks for it. */
export async function connect(options: ConnectOptions = {}): Promise<Lake> {
  requireKnownOptions('connect', options, [
    'warehouse',
    'warehouseOptions',
    'home',
    'memory',
    'threads',
    'variables',
    'print',
    'environment',
  ]);
  const { memory, threads, variables = {}, warehouseOptions = {} } = options;
  const stray = Object.keys(warehouseOptions).find((key) => !isStoreOption(key));
  if (stray !== undefined)
    throw invalid(`'${stray}' is no option of a store, as 's3.endpoint' and 'fs.oss.endpoint' are`);
  const bytes = typeof memory === 'string' ? optionTypes.size.parse(memory) : memory;
  if (memory !== undefined && !Number.isFinite(bytes))
    throw invalid(`memory must be a size such as '2GB', not '${memory}'`);
  if (threads !== undefined && !(Number.isInteger(threads) && threads > 0)) {
    throw invalid(`threads must be a whole number of at least 1, not ${threads}`);
  }
  const home = resolve(options.home ?? (process.env.LOCHAN_HOME || join(homedir(), '.lochan')));
  const host = { store: new LocalStore(), environment: options.environment ?? systemEnvironment };
  const warehouse = await canonicalPath(options.warehouse ?? 'warehouse');
  const secrets = new Secrets(host.store, home);
  const store = await openStore(warehouse, await secrets.resolve(warehouseOptions), host);
  const connection = openConnection({
    ...host,
    engine: new Engine({ memory: bytes, threads }),
    warehouse,
    reach: { store, options: warehouseOptions },
    secrets,
    home,
    print: options.print ?? printToProcess,
  });
  return new Lake(new Session(connection), home, variables);
}

function printToProcess(text: string, stream: 'stdout' | 'stderr'): Promise<void> {
  return new Promise((done, fail) => process[stream].write(text, (error) => (error ? fail(error) : done())));
}

/** A session on a warehouse. Calls may overlap, and they share what USE, SET and CREATE TEMPORARY have done. */
export class Lake implements AsyncDisposable {
  readonly secrets: Pick<Secrets, 'set' | 'list' | 'remove'>;
  private readonly statements = new Set<Work>();
  private closed = false;

  /** @internal */
  constructor(
    /** @internal */
    readonly session: Session,
    readonly home: string,
    private readonly variables: Variables,
    private readonly ownsEngine = true,
  ) {
    const { secrets, access } = session;
    this.secrets = {
      list: () => secrets.list(),
      async set(name, value) {
        access.requireWritable('set a secret');
        await secrets.set(name, value);
      },
      async remove(name) {
        access.requireWritable('remove a secret');
        return secrets.remove(name);
      },
    };
  }

  /**
   * Another session, with its own USE, SET and temporary objects. It shares the engine, the caches and the jobs, so it
   * costs next to nothing, and it may never do more than this one.
   */
  openSession(options: SessionOptions = {}): Lake {
    requireKnownOptions('openSession', options, [
      'readOnly',
      'allowedPaths',
      'allowedModules',
      'allowedClusters',
      'variables',
      'print',
    ]);
    const { readOnly = false, allowedPaths = [], allowedModules = [], variables, print = this.session.print } = options;
    if (typeof readOnly !== 'boolean') throw invalid(`readOnly must be true or false, not '${readOnly}'`);
    if (
      ![allowedPaths, allowedModules].every(
        (list) => Array.isArray(list) && list.every((path) => typeof path === 'string'),
      )
    )
      throw invalid('allowedPaths and allowedModules must be arrays of folders');
    return new Lake(this.session.fork(options, { print }), this.home, { ...this.variables, ...variables }, false);
  }

  /** The catalog and database in which short names are looked up. */
  get current(): Scope {
    return this.session.current;
  }

  get timeZone(): string {
    return this.session.settings.timeZone;
  }

  /** The last run of each job that this connection has started. */
  get jobs(): Job[] {
    return this.session.jobs.all.map(({ job }) => job);
  }

  /** Like `query`. Each `${value}` of the template is bound as a parameter, and never becomes SQL. */
  readonly sql = async <T = Row>(strings: TemplateStringsArray, ...parameters: unknown[]): Promise<T[]> => {
    if (!Array.isArray(strings)) throw invalid('sql is a template tag: write sql`SELECT …`, or call query(text)');
    return this.query<T>(strings.map((text, i) => text ?? strings.raw[i]).join('?'), { parameters });
  };

  /** Runs a script, and gives the rows of its last statement. Those of a streaming query have their kind as `op`. */
  async query<T = Row>(script: string, options?: ExecuteOptions): Promise<T[]> {
    let rows: Row[] = [];
    for await (const result of this.execute(script, options)) {
      if (result.kind === 'changes') rows = await changeRows(result);
      else rows = result.kind === 'rows' ? await result.rows.toArray() : [];
    }
    return rows as T[];
  }

  /** Runs a script in streaming mode, whatever the session's, and gives the changes to its query's result as they come. */
  stream<T = Row>(script: string, options?: ExecuteOptions): Rows<RowChange<T>> {
    const results = (): AsyncIterable<StatementResult> => this.run(script, options, { mode: 'streaming' });
    return new Rows(async function* () {
      for await (const result of results())
        if (result.kind === 'changes') yield* result.changes.batches() as AsyncIterable<RowChange<T>[]>;
    });
  }

  /** Runs each statement of a script when its result is asked for. A failure ends the script. */
  execute(script: string, options?: ExecuteOptions): AsyncGenerator<StatementResult, void> {
    return this.run(script, options);
  }

  /** @internal */
  async *run(
    script: string,
    options: ExecuteOptions | undefined = {},
    manner?: Manner,
  ): AsyncGenerator<StatementResult, void> {
    if (typeof script !== 'string') throw invalid(`expected SQL as a string, not ${script}`);
    requireKnownOptions('a query', options, ['parameters', 'variables', ...WORK_OPTIONS, ...JOB_OPTIONS]);
    const variables = new Map(Object.entries({ ...this.variables, ...options.variables }));
    const parameters = constantsOf(options.parameters ?? []);
    const statements = (): Iterable<Statement> =>
      parseScript(script, { variable: (name) => variables.get(name), parameters });
    if (options.on !== undefined)
      await (await import('../session/on-cluster/rehearsal.ts')).rehearse(this.session, statements(), options, manner);
    yield* this.runStatements(statements(), options, manner);
  }

  /** @internal Like `execute`, for statements that are parsed already. */
  async *runStatements(
    statements: Iterable<Statement>,
    options: WorkOptions & JobOptions,
    manner?: Manner,
  ): AsyncGenerator<StatementResult, void> {
    const { session } = this;
    const scriptRun = { ...beginScript(session.masking(options)), ...manner };
    for (const statement of statements) {
      if (this.closed) throw invalid('the connection is closed');
      const work = session.engine.begin(options);
      this.statements.add(work);
      if (statement.kind === 'query' || statement.kind === 'insert') session.engine.warmUp();
      const explain = (error: unknown): unknown => session.presentError(error, statement.at);
      try {
        const outcome = await execute(beginRun(session, work, scriptRun), statement).catch((error) =>
          Promise.reject(explain(error)),
        );
        yield resultOf(statement, outcome, work, explain);
      } finally {
        this.statements.delete(work);
        await work.close();
      }
    }
  }

  /** A Paimon table, named as in SQL. `T` is the caller's claim about its rows. */
  table<T extends object = Row>(name: string): Promise<LakeTable<T>> {
    return LakeTable.open<T>(this.session, name);
  }

  /** Loads CSV with a header, JSON or Parquet by column name. A table that is absent is created from the file. */
  async load(file: FileSource, table: string, options?: LoadOptions): Promise<LoadResult> {
    holdFailure(file);
    this.session.access.requireWritable('load a file');
    if (typeof file === 'string') this.session.access.requirePath(file);
    return (await import('./load.ts')).load(this.session, file, table, options);
  }

  /** Starts a pipeline in Flink CDC's YAML. A mistake in the text fails this call, and any other fails the job's `done`. */
  async runPipeline(yaml: string, options: PipelineOptions = {}): Promise<Job> {
    const variables = { ...this.variables, ...options.variables };
    return (await import('./jobs.ts')).runPipeline(this.session, yaml, { ...options, variables });
  }

  /** Checks a table, or each table of the current catalog, for damage and poor shape. It reads all and changes nothing. */
  async *doctor(table?: string, options: WorkOptions = {}): AsyncGenerator<Checkup> {
    yield* (await import('./doctor.ts')).doctor(this.session, table, options);
  }

  /** Compares a pipeline's source with its tables, whether or not the job is running. */
  async verifyPipeline(yaml: string, options: VerifyOptions = {}): Promise<VerifyReport> {
    const variables = { ...this.variables, ...options.variables };
    return (await import('./verify.ts')).verifyPipeline(this.session, yaml, { ...options, variables });
  }

  /** Fences a pipeline's job off, and gives the YAML with which Flink CDC goes on. That holds the values of secrets. */
  async exportPipeline(yaml: string, options: PipelineText = {}): Promise<string> {
    const variables = { ...this.variables, ...options.variables };
    return (await import('./export.ts')).exportPipeline(this.session, yaml, { ...options, variables });
  }

  /** Makes a function callable from SQL in every database, until the connection closes. */
  registerFunction(name: string, definition: ScalarFunction): void {
    this.session.systemFunctions.set(name.toLowerCase(), checkedFunction(name, definition));
  }

  /** What can be named from the current database, for completion. */
  async names(): Promise<Record<'catalogs' | 'databases' | 'tables' | 'functions', readonly string[]>> {
    const list = async (objects: Parameters<typeof listNames>[1]): Promise<readonly string[]> =>
      (await listNames(this.session, objects))[1];
    return {
      catalogs: await list('catalogs'),
      databases: await list('databases'),
      tables: await list('tables'),
      functions: await list('functions'),
    };
  }

  /** The names of the columns of a table or view. */
  columns(table: string): Promise<string[]> {
    return this.session.engine.withWork(async (work) =>
      (await shapeOf(beginRun(this.session, work), tableName(table))).columns.map(({ name }) => name),
    );
  }

  /** Stops the jobs, cancels what else is running and frees the engine. One from `openSession` only cancels its statements. */
  async close(): Promise<void> {
    if (this.ownsEngine) {
      await this.session.jobs.stopAll();
      return this.session.engine.close();
    }
    this.closed = true;
    await Promise.all([...this.statements].map((work) => work.close()));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
