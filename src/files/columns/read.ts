// From files to a relation, for every format that decodes to columns.
import type { Relation } from '../../engine/relation.ts';
import { emptyRelation } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { sizeOf } from '../../types/bytes/views.ts';
import type { Field } from '../../types/data-type.ts';
import { exactPath } from '../exact-path.ts';
import type { LocalFile, ReadHints } from '../file-format.ts';
import { BatchSpool } from '../spool/batch-spool.ts';
import { begunFiles } from './begun-files.ts';
import type { Decoder, Part } from './codec.ts';
import { threadedDecoding, threadsFor } from './threads.ts';
import { unreadable } from './unreadable.ts';

/** A smaller part is decoded here before a thread would have started. */
const THREADED_PART_BYTES = 2 * 2 ** 20;

/**
 * `FileFormat.read` for a format. The rows are decoded at once, into scratch files that go when the work ends. With the
 * name of a `format` that loads this decoder, threads may do it.
 */
export async function readColumns<Plan>(
  decoder: Decoder<Plan>,
  work: Work,
  files: readonly LocalFile[],
  fields: readonly Field[],
  hints: ReadHints = {},
  format?: string,
): Promise<Relation> {
  const types = fields.map((field) => field.type);
  const spools = new Spools(decoder, format, work, fields);
  try {
    const begun = begunFiles(files, work.memory / 4, (file) => decoder.parts(file, fields, hints));
    for await (const { file, index, parts } of begun) {
      const rows = index === files.length - 1 ? hints.lastRows : undefined;
      try {
        for await (const part of parts) {
          if (rows === undefined) await spools.add(part, file.path, index);
          else if (await spools.decodeHere(part, index, rows)) break;
        }
      } catch (error) {
        throw unreadable(decoder.title, file.path, error);
      }
    }
    const paths = await spools.finish();
    if (paths.length === 0)
      return { sql: `SELECT *, 0 AS file, 0::BIGINT AS pos FROM (${emptyRelation(types).sql})`, types };
    return {
      sql: `SELECT * FROM read_parquet([${paths.map(exactPath).join(', ')}], hive_partitioning = false)`,
      types,
    };
  } finally {
    await spools.close();
  }
}

/** A large part becomes a scratch file on a thread. Small ones that follow each other share a file. */
class Spools<Plan> {
  /** In the order of the rows. One without rows has no path. */
  private readonly paths: Promise<string | undefined>[] = [];
  private readonly running = new Set<Promise<unknown>>();
  private readonly stop = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  private readonly halt = (): void => void Atomics.store(this.stop, 0, 1);
  private shared: { readonly path: string; readonly spool: BatchSpool } | undefined;

  constructor(
    private readonly decoder: Decoder<Plan>,
    private readonly format: string | undefined,
    private readonly work: Work,
    private readonly fields: readonly Field[],
  ) {
    work.signal.addEventListener('abort', this.halt);
  }

  async add(part: Part<Plan>, path: string, index: number): Promise<void> {
    const { format, work, fields, running, stop } = this;
    const threads = threadsFor(work.threads);
    const isLarge = threads > 1 && sizeOf(part.bytes) >= THREADED_PART_BYTES;
    const onThread = format && isLarge ? await threadedDecoding(threads) : undefined;
    work.signal.throwIfAborted();
    if (!format || !onThread) return void (await this.decodeHere(part, index));
    this.endShared();
    const target = await work.scratchPath();
    const task = onThread({ format, part, fields, file: { path, index }, target, stop }).then((hasRows) => {
      running.delete(task);
      return hasRows ? target : undefined;
    });
    // A task that fails stays among the running ones, and is reported by the next wait.
    task.catch(() => undefined);
    running.add(task);
    this.paths.push(task);
    // One more than there are threads, so that none of them waits for the disk.
    if (running.size > threads) await Promise.race(running);
  }

  async finish(): Promise<string[]> {
    this.endShared();
    const paths = await Promise.all(this.paths);
    this.work.signal.throwIfAborted();
    return paths.filter((path) => path !== undefined);
  }

  /** No thread writes a file afterwards. */
  async close(): Promise<void> {
    this.halt();
    this.work.signal.removeEventListener('abort', this.halt);
    this.shared?.spool.close();
    await Promise.allSettled(this.running);
  }

  /** Tells whether it has reached the file's first `rows` rows, and so stopped. */
  async decodeHere(part: Part<Plan>, index: number, rows = Number.POSITIVE_INFINITY): Promise<boolean> {
    const { decoder, work, fields } = this;
    if (!this.shared) {
      const path = await work.scratchPath();
      this.shared = {
        path,
        spool: new BatchSpool(
          path,
          fields.map((field) => field.type),
        ),
      };
    }
    for (const batch of decoder.decode(part, fields)) {
      this.shared.spool.addBatch(index, batch);
      await work.giveWay();
      work.signal.throwIfAborted();
      if (batch.position + batch.length >= rows) return true;
    }
    return false;
  }

  private endShared(): void {
    const { shared } = this;
    if (shared?.spool.finish()) this.paths.push(Promise.resolve(shared.path));
    shared?.spool.close();
    this.shared = undefined;
  }
}
