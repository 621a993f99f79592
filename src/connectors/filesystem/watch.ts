// A folder as a stream. Each file is read once, when it is first seen.
import { constants } from 'node:fs';
import { open } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import type { Relation } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import type { JobContext, Reader, RowBatch } from '../../sql/streams.ts';
import { LocalStore } from '../../storage/local-store.ts';
import type { Environment } from '../../types/environment.ts';
import { corrupt } from '../../types/errors.ts';
import type { Json } from '../../types/json.ts';

/** The part of the list of read files that a checkpoint covers. */
type Seen = Readonly<{ seenBytes: number; seenCrc32: number }>;

import type { FoundFile } from './folder.ts';

const STEP_BYTES = 128 * 2 ** 20;
const STEP_FILES = 1000;

export interface WatchedFolder<File extends FoundFile> {
  readonly intervalMillis: number;
  list(): Promise<File[]>;
  rows(work: Work, files: readonly File[]): Promise<Relation>;
}

/** The paths that were read are a log in the job's folder, and the position is that log's length. */
export async function watchFolder<File extends FoundFile>(
  job: JobContext,
  id: string,
  environment: Environment,
  folder: WatchedFolder<File>,
  position: Json | undefined,
): Promise<Reader<RowBatch>> {
  const path = `${job.folder}/files-${id}`;
  let { seenBytes: length, seenCrc32: checksum } = (position as Seen | undefined) ?? { seenBytes: 0, seenCrc32: 0 };
  if (length === 0) await new LocalStore().replace(path, new Uint8Array());
  const log = await open(path, constants.O_RDWR | constants.O_CREAT);
  job.lifetime.defer(() => log.close());
  const saved = await log.readFile();
  if (crc32(saved.subarray(0, length)) !== checksum)
    throw corrupt(
      `${path}, the list of the files that were read, is damaged; restore it from a backup, or run the job with --fresh`,
    );
  const lines = saved.toString('utf8', 0, length).split('\n').slice(0, -1);
  const seen = new Set(lines.map((line) => JSON.parse(line) as string));

  let waiting: File[] = [];
  let listedAt = 0;
  const look = async (): Promise<void> => {
    listedAt = environment.now();
    waiting = (await folder.list()).filter((file) => !seen.has(file.path));
  };
  await look();
  return {
    async wait(signal) {
      while (waiting.length === 0 && !job.once) {
        await environment
          .sleep(Math.max(1, listedAt + folder.intervalMillis - environment.now()), signal)
          .catch(() => undefined);
        if (signal.aborted) return;
        await look();
      }
    },
    async read(work) {
      let count = 0;
      for (let bytes = 0; count < Math.min(waiting.length, STEP_FILES) && bytes < STEP_BYTES; count++)
        bytes += waiting[count]!.size;
      const files = waiting.splice(0, count);
      const rows = count > 0 ? await work.stage(await folder.rows(work, files)) : undefined;
      if (rows) {
        for (const file of files) seen.add(file.path);
        const entries = Buffer.from(files.map((file) => `${JSON.stringify(file.path)}\n`).join(''));
        await log.write(entries, 0, entries.length, length);
        if (job.durable) await log.sync();
        length += entries.length;
        checksum = crc32(entries, checksum);
      }
      const behind = waiting.length > 0;
      return {
        rows: rows?.rowCount ? rows : undefined,
        position: { seenBytes: length, seenCrc32: checksum } satisfies Seen,
        rowCount: rows?.rowCount ?? 0,
        behind,
        unfinished: behind,
        ended: job.once && !behind,
      };
    },
  };
}
