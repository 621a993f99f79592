// A folder as a stream. Each file is read once, when it is first seen.

import type { Relation } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import type { JobContext, Reader, RowBatch } from '../../sql/streams.ts';
import type { Environment } from '../../types/environment.ts';
import type { Json } from '../../types/json.ts';
import { sleepUnlessAborted } from '../../types/waiting.ts';
import type { FoundFile } from './folder.ts';
import { SeenFiles } from './seen-files.ts';

const STEP_BYTES = 128 * 2 ** 20;
const STEP_FILES = 1000;

export interface WatchedFolder<File extends FoundFile> {
  readonly intervalMillis: number;
  list(): Promise<File[]>;
  rows(work: Work, files: readonly File[]): Promise<Relation>;
}

export async function watchFolder<File extends FoundFile>(
  job: JobContext,
  id: string,
  environment: Environment,
  folder: WatchedFolder<File>,
  position: Json | undefined,
): Promise<Reader<RowBatch>> {
  const seen = await SeenFiles.open(job, id, environment, position);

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
        await sleepUnlessAborted(
          environment,
          Math.max(1, listedAt + folder.intervalMillis - environment.now()),
          signal,
        );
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
      if (rows) await seen.add(files.map(({ path }) => path));
      const behind = waiting.length > 0;
      return {
        rows: rows?.rowCount ? rows : undefined,
        position: seen.position,
        rowCount: rows?.rowCount ?? 0,
        behind,
        unfinished: behind,
        ended: job.once && !behind,
      };
    },
  };
}
