// The paths that a job has read from a folder. They are a log in the job's folder, and the position is that log's length.
import { appendFile } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import { deleteLeftovers } from '../../sql/leftovers.ts';
import type { JobContext } from '../../sql/streams.ts';
import { LocalStore } from '../../storage/local-store.ts';
import type { Environment } from '../../types/environment.ts';
import { corrupt } from '../../types/errors.ts';
import type { Json } from '../../types/json.ts';

/** The part of a log that a checkpoint covers. `log` ends the file's name. */
type Position = Readonly<{ seenBytes: number; seenCrc32: number; log?: string }>;

/** A run's first entry starts a log of its own, as a copy of the job that was fenced off may still add to the last one. */
export class SeenFiles {
  private readonly paths: Set<string>;

  private constructor(
    private readonly job: JobContext,
    private readonly stem: string,
    private readonly ownLog: string,
    /** What the saved position covers, until it is in this run's log. */
    private inherited: Buffer,
    public position: Position,
  ) {
    const lines = inherited.toString().split('\n').slice(0, -1);
    this.paths = new Set(lines.map((line) => JSON.parse(line) as string));
  }

  static async open(
    job: JobContext,
    id: string,
    environment: Environment,
    saved: Json | undefined,
  ): Promise<SeenFiles> {
    const position = (saved as Position | undefined) ?? { seenBytes: 0, seenCrc32: 0 };
    const [store, stem] = [new LocalStore(), `files-${id}`];
    const current = stem + (position.log ?? '');
    await deleteLeftovers(job, store, job.folder, (name) => name !== current && name.split('~')[0] === stem);
    const path = `${job.folder}/${current}`;
    const entries = ((await store.read(path)) ?? Buffer.alloc(0)).subarray(0, position.seenBytes);
    if (crc32(entries) !== position.seenCrc32) {
      throw corrupt(
        `${path}, the list of the files that were read, is damaged; restore it from a backup, or run the job with --fresh`,
      );
    }
    return new SeenFiles(job, stem, `~${environment.uuid()}`, entries, position);
  }

  has(path: string): boolean {
    return this.paths.has(path);
  }

  async add(paths: readonly string[]): Promise<void> {
    const { job, ownLog: log, position } = this;
    const entries = Buffer.from(paths.map((path) => `${JSON.stringify(path)}\n`).join(''));
    const file = `${job.folder}/${this.stem}${log}`;
    await appendFile(file, Buffer.concat([this.inherited, entries]));
    if (job.durable) await new LocalStore().adopt([{ localFile: file, path: file }]);
    this.inherited = Buffer.alloc(0);
    for (const path of paths) this.paths.add(path);
    this.position = {
      seenBytes: position.seenBytes + entries.length,
      seenCrc32: crc32(entries, position.seenCrc32),
      log,
    };
  }
}
