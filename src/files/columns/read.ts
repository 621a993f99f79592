// From files to a relation, for every format that decodes to columns.
import type { Relation } from '../../engine/relation.ts';
import { emptyRelation } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import type { Field } from '../../types/data-type.ts';
import { corrupt, LochanError, messageOf } from '../../types/errors.ts';
import { exactPath } from '../exact-path.ts';
import type { LocalFile, ReadHints } from '../file-format.ts';
import type { Decoder } from './codec.ts';
import { Spool } from './spool.ts';

/** `FileFormat.read` for a format. The rows are decoded at once, into scratch files that go when the work ends. */
export async function readColumns<Plan>(
  decoder: Decoder<Plan>,
  work: Work,
  files: readonly LocalFile[],
  fields: readonly Field[],
  hints: ReadHints = {},
): Promise<Relation> {
  const types = fields.map((field) => field.type);
  const path = await work.scratchPath();
  const spool = new Spool(path, types);
  try {
    for (const [index, file] of files.entries()) {
      try {
        for await (const part of decoder.parts(file, fields, hints)) {
          for (const batch of decoder.decode(part, fields)) {
            spool.addBatch(index, batch);
            await work.giveWay();
            work.signal.throwIfAborted();
          }
        }
      } catch (error) {
        throw unreadable(decoder.title, file, error);
      }
    }
    if (!spool.finish())
      return { sql: `SELECT *, 0 AS file, 0::BIGINT AS pos FROM (${emptyRelation(types).sql})`, types };
  } finally {
    spool.close();
  }
  return { sql: `SELECT * FROM read_parquet(${exactPath(path)}, hive_partitioning = false)`, types };
}

function unreadable(title: string, { path }: LocalFile, cause: unknown): LochanError {
  if (cause instanceof LochanError) return cause;
  const { code, syscall } = cause as NodeJS.ErrnoException;
  if (syscall === undefined) return corrupt(`the ${title} file ${path} is damaged: ${messageOf(cause)}`, { cause });
  const reason = code === 'ENOENT' ? 'it does not exist' : messageOf(cause);
  return new LochanError('unavailable', `cannot read the ${title} file ${path}: ${reason}`, { cause });
}
