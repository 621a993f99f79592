// A folder as the sink of a job. A step's files wait in a hidden folder until its checkpoint is saved.

import { join, relative } from 'node:path';
import type { Relation } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { deleteLeftovers } from '../../sql/leftovers.ts';
import type { StreamSink, Ticket } from '../../sql/streams.ts';
import type { FileStore, FinishedFile } from '../../storage/file-store.ts';
import { sha256 } from '../../types/digest.ts';

export interface FolderWriter {
  readonly root: string;
  readonly store: FileStore;
  /** Writes the rows to files in `staging`, and says where each belongs. */
  write(work: Work, rows: Relation, staging: string): Promise<{ files: FinishedFile[]; rowCount: number }>;
  markSuccess(paths: readonly string[]): Promise<void>;
}

/** Relative to the table's folder. The file that belongs at `paths[i]` waits as `<staging>/ready-<i>`. */
type Prepared = Readonly<{ staging: string; paths: readonly string[] }>;

const prefixOf = ({ job, sink }: Ticket): string => `.job-${job.id}-${sha256(sink).slice(0, 8)}-`;

export function folderSink({ root, store, write, markSuccess }: FolderWriter): StreamSink {
  const waiting = (staging: string, index: number): string => join(root, staging, `ready-${index}`);
  let isSwept = false;
  return {
    async prepare(work, { rows }, ticket) {
      // The checkpoint's files have been moved by now, so any others are of a step that never counted.
      if (!isSwept) await deleteLeftovers(ticket.job, store, root, (name) => name.startsWith(prefixOf(ticket)));
      isSwept = true;
      const staging = `${prefixOf(ticket)}${ticket.run}-${ticket.step}`;
      const { files } = await write(work, rows, join(root, staging));
      await store.adopt(files.map(({ localFile }, i) => ({ localFile, path: waiting(staging, i) })));
      return { staging, paths: files.map(({ path }) => relative(root, path)) } satisfies Prepared;
    },
    async commit(_work, prepared) {
      const { staging, paths } = prepared as Prepared;
      for (const [i, path] of paths.entries())
        if (await store.status(waiting(staging, i))) await store.move(waiting(staging, i), join(root, path));
      await markSuccess(paths.map((path) => join(root, path)));
      await store.deleteTree(join(root, staging));
    },
  };
}
