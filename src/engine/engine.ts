import { availableParallelism, totalmem } from 'node:os';
import pLimit, { type LimitFunction } from 'p-limit';
import { bareTypeName } from '../types/data-type.ts';
import { invalid, LochanError } from '../types/errors.ts';
import { Database, functionName } from './database.ts';
import { EngineWork } from './engine-work.ts';
import type { EngineFunction, Work, WorkOptions } from './work.ts';

export interface EngineOptions {
  /** Bytes for the whole process. The default is half of what the machine or container allows. */
  readonly memory?: number | undefined;
  readonly threads?: number | undefined;
}

const MIB = 2 ** 20;
/** Node itself, the engine's code and the metadata caches. */
const RESERVED_MEMORY = 192 * MIB;
const LEAST_MEMORY = 256 * MIB;
/** The engine does not count all of its buffers against its limit. */
const COUNTED_SHARE = 0.75;
/** Concurrent sorts fail rather than spill when each has much less than this. */
const MEMORY_PER_HEAVY_QUERY = 512 * MIB;

export type Queues = Pick<Engine, 'calls' | 'heavyQueries'>;

/** The query engine and its memory budget. It opens on first use, and again after a fatal error. */
export class Engine {
  readonly memory: number;
  readonly threads: number;
  readonly functions: EngineFunction[] = [];
  /** Every engine call holds one of libuv's threads, and file access needs some too. */
  readonly calls: LimitFunction = pLimit(Math.max(1, Number(process.env.UV_THREADPOOL_SIZE ?? 4) - 2));
  readonly heavyQueries: LimitFunction;
  private readonly functionNames = new Map<string, string>();
  private readonly works = new Set<EngineWork>();
  private opened: Promise<Database> | undefined;
  private closed = false;

  constructor(options: EngineOptions = {}) {
    const allowed = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
    const budget = options.memory ?? Math.max(LEAST_MEMORY, allowed / 2);
    if (budget < LEAST_MEMORY) throw invalid(`memory must be at least ${LEAST_MEMORY / MIB} MB`);
    this.memory = Math.floor(Math.max(LEAST_MEMORY / 2, (budget - RESERVED_MEMORY) * COUNTED_SHARE));
    // Each thread needs room for its own row groups.
    this.threads = options.threads ?? Math.min(availableParallelism(), Math.ceil(this.memory / (256 * MIB)));
    this.heavyQueries = pLimit(Math.max(1, Math.floor(this.memory / MEMORY_PER_HEAVY_QUERY)));
  }

  begin(options: WorkOptions = {}, queues: Queues = this): Work {
    if (this.closed) throw new LochanError('invalid', 'the connection is closed');
    const work = new EngineWork(this, options, queues);
    this.works.add(work);
    work.defer(() => this.ended(work));
    return work;
  }

  async withWork<T>(task: (work: Work) => Promise<T>, options?: WorkOptions): Promise<T> {
    const work = this.begin(options);
    try {
      return await task(work);
    } finally {
      await work.close();
    }
  }

  /** Cancels what is still running. */
  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([...this.works].map((work) => work.close()));
    const opened = this.opened;
    this.opened = undefined;
    (await opened)?.close();
  }

  database(): Promise<Database> {
    this.opened ??= Database.open(this.memory, this.threads);
    return this.opened;
  }

  /** Opens the engine on another thread, while its first query is still being planned. That query gets any failure. */
  warmUp(): void {
    if (!this.closed) this.database().catch(() => undefined);
  }

  /** Gives up a database that a fatal error has invalidated. */
  async discard(database: Database): Promise<void> {
    const opened = this.opened;
    if ((await opened) !== database || this.opened !== opened) return;
    this.opened = undefined;
    database.close();
  }

  nameOf(definition: EngineFunction): string {
    // Its vectors get the types of the first definition, and types that are one to the engine may hash differently.
    const signature = [definition.key, ...[definition.returns, ...definition.parameters].map(bareTypeName)].join('\0');
    let name = this.functionNames.get(signature);
    if (name === undefined) {
      name = functionName(this.functions.push(definition) - 1);
      this.functionNames.set(signature, name);
    }
    return name;
  }

  /** With no work under way the database holds nothing, and a new one caches footers again. */
  private ended(work: EngineWork): void {
    this.works.delete(work);
    const { opened } = this;
    void opened?.then(
      (database) => {
        if (database.isFresh || this.works.size > 0 || this.opened !== opened) return;
        this.opened = undefined;
        database.close();
      },
      () => undefined,
    );
  }
}
