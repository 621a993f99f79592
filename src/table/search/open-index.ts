import type { Work } from '../../engine/work.ts';
import { readBytes } from '../../files/read-bytes.ts';
import type { IndexBytes, VectorIndex } from '../../format/vector-index/index-kind.ts';
import { INDEX_KINDS } from '../../format/vector-index/kinds.ts';
import { damagedIndex } from '../../format/vector-index/sections.ts';
import { withLifetime } from '../../storage/file-store.ts';
import { corrupt, unsupported } from '../../types/errors.ts';
import type { Table } from '../table.ts';
import { cached } from './cache.ts';
import type { StoredShard } from './shards.ts';

export async function openShard(
  work: Work,
  table: Table,
  { entry: { file }, path }: StoredShard,
): Promise<VectorIndex> {
  const load = INDEX_KINDS.get(file.type);
  if (!load) {
    throw unsupported(`the '${file.type}' index of table ${table.name}`, {
      remedy: "search exactly with the options 'global-index.enabled=false,distance.metric=…'",
    });
  }
  const open = async (): Promise<VectorIndex> => (await load()).open(indexBytes(table, path, file.size));
  return cached(work, table, path, open, () => file.size);
}

/** An open index outlives the statement that opened it, so each read holds the file's local copy only for itself. */
function indexBytes({ context: { store } }: Table, path: string, size: number): IndexBytes {
  return {
    path,
    size,
    async read(offset, length) {
      if (!(offset >= 0 && offset + length <= size)) throw damagedIndex({ path }, 'it points outside its own bytes');
      try {
        const [bytes] = await withLifetime((lifetime) =>
          readBytes({ ...store.localCopy(path, size, lifetime), size }, [{ offset, length }]),
        );
        return bytes!;
      } catch (cause) {
        const status = await store.status(path);
        if (status)
          throw status.size === size ? cause : damagedIndex({ path }, `it has ${status.size} bytes, not ${size}`);
        throw corrupt(
          `the index file ${path} is missing; unless its snapshot has just expired, drop the index with sys.drop_global_index and build it again`,
          { cause },
        );
      }
    },
  };
}
