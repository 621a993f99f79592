import { createReadStream } from 'node:fs';
import { crc32 } from 'node:zlib';
import { quoteText } from '../../../engine/sql-text.ts';
import type { Work } from '../../../engine/work.ts';
import { exactPath } from '../../../files/exact-path.ts';
import { LocalStore } from '../../../storage/local-store.ts';
import type { Environment } from '../../../types/environment.ts';
import { corrupt, type LochanError, messageOf } from '../../../types/errors.ts';
import { deleteLeftovers } from '../../leftovers.ts';
import type { JobContext } from '../../streams.ts';

export type StateFile = Readonly<{ name: string; bytes: number; crc32: number }>;

/** Only Lochan reads these files, so they use the encodings that are quickest to write and to scan. */
const SETTINGS = [
  'format parquet',
  'parquet_version v2',
  'compression lz4',
  'dictionary_size_limit 16',
  'write_bloom_filter false',
].join(', ');
const ROW_GROUP_ROWS = 61_440;
/** Each thread holds a row group several times over, and rows may be wide. */
const MEMORY_PER_GROUP_ROW = 16_384;
const READ_BYTES = 2 ** 20;

/** The immutable Parquet files of one job's state. Parquet has no checksums, so the checkpoint holds them. */
export class StateFiles {
  private readonly store = new LocalStore();
  private readonly folder: string;
  private unsynced: string[] = [];

  constructor(
    private readonly job: JobContext,
    private readonly environment: Environment,
  ) {
    this.folder = `${job.folder}/state`;
  }

  /** Checks the files that a checkpoint names, and deletes all others. */
  async recover(files: readonly StateFile[]): Promise<void> {
    const found = new Set((await this.store.list(this.folder)).map(({ name }) => name));
    for (const { name, bytes, crc32 } of files) {
      if (!found.has(name)) throw this.damaged(name, 'is missing');
      const stored = await this.describe(name);
      if (stored.bytes !== bytes || stored.crc32 !== crc32) throw this.damaged(name, 'is damaged');
    }
    const named = new Set(files.map(({ name }) => name));
    await deleteLeftovers(this.job, this.store, this.folder, (name) => !named.has(name));
  }

  async write(work: Work, sql: string): Promise<StateFile> {
    const name = `${this.environment.uuid()}.parquet`;
    await this.store.makeFolder(this.folder);
    const groupRows = Math.min(ROW_GROUP_ROWS, Math.ceil(work.memory / work.threads / MEMORY_PER_GROUP_ROW));
    await work.run(`COPY (${sql}) TO ${quoteText(this.pathOf(name))} (${SETTINGS}, row_group_size ${groupRows})`);
    this.unsynced.push(this.pathOf(name));
    return this.describe(name);
  }

  /** Makes what was written survive a power cut. */
  async sync(): Promise<void> {
    const paths = this.unsynced.splice(0);
    if (this.job.durable) await this.store.adopt(paths.map((path) => ({ localFile: path, path })));
  }

  scan({ name }: StateFile): string {
    return `read_parquet(${exactPath(this.pathOf(name))}, hive_partitioning = false)`;
  }

  async delete({ name }: StateFile): Promise<void> {
    await this.store.delete(this.pathOf(name));
  }

  private pathOf(name: string): string {
    return `${this.folder}/${name}`;
  }

  private async describe(name: string): Promise<StateFile> {
    const file = { name, bytes: 0, crc32: 0 };
    try {
      for await (const chunk of createReadStream(this.pathOf(name), { highWaterMark: READ_BYTES })) {
        file.bytes += chunk.length;
        file.crc32 = crc32(chunk, file.crc32);
      }
    } catch (error) {
      throw this.damaged(name, `cannot be read (${messageOf(error)})`);
    }
    return file;
  }

  private damaged(name: string, problem: string): LochanError {
    return corrupt(
      `the state file ${this.pathOf(name)} ${problem}; restore ${this.job.folder} from a backup, or start the job afresh`,
    );
  }
}
