import pLimit from 'p-limit';
import { allowedValues, type Predicate } from '../../expr/predicate.ts';
import { decodeFileIndexes, INDEX_SUFFIX } from '../../format/file-index/container.ts';
import type { DataFile } from '../../format/manifest.ts';
import type { TableSchema } from '../../format/schema.ts';
import { allDone } from '../../types/all-done.ts';
import type { Field } from '../../types/data-type.ts';
import { warn } from '../../types/errors.ts';
import { storeCache } from '../log/caches.ts';
import type { PlacedFile } from '../scan/records.ts';
import { keepsValues } from '../scan/stats-range.ts';
import type { Table } from '../table.ts';
import { hasColumnUpdates } from '../tracking/ranges.ts';
import { indexesAdmit } from './match.ts';
import { fileIndexOptions } from './options.ts';

const READS_AT_ONCE = 16;

const indexFiles = storeCache<Buffer>(32 * 2 ** 20, (bytes) => bytes.length);

/** The files, in order, but for those whose indexes show that none of their records matches. */
export async function pruneByIndexes(
  table: Table,
  files: readonly PlacedFile[],
  filter: Predicate,
  schemas: ReadonlyMap<number, TableSchema>,
): Promise<readonly PlacedFile[]> {
  if (!files.some(({ file }) => hasIndexes(file)) || !fileIndexOptions.readEnabled.read(table.options)) return files;
  // The manifest, not the file, has the last word on a partition's values.
  const asked = [...new Set(lookedUpColumns(filter))].filter((position) => !table.partitionKey.includes(position));
  const storedBySchema = new Map([...schemas].map(([id, schema]) => [id, storedFields(table, schema, asked)]));
  const limit = pLimit(READS_AT_ONCE);
  const admitted = await allDone(
    files.map(async (placed) => {
      const stored = asIndexed(storedBySchema.get(placed.file.schemaId)!, placed.file);
      const isCurrent = hasIndexes(placed.file) && !hasColumnUpdates(placed);
      return stored.size === 0 || !isCurrent || limit(admits, table, placed, stored, filter);
    }),
  );
  return files.filter((_, i) => admitted[i]);
}

const isIndex = (name: string): boolean => name.endsWith(INDEX_SUFFIX);
const hasIndexes = (file: DataFile): boolean => Boolean(file.embeddedIndex) || file.extraFiles.some(isIndex);

/** The columns in which the predicate looks for certain values. */
function lookedUpColumns(predicate: Predicate): number[] {
  if ('parts' in predicate) return predicate.parts.flatMap(lookedUpColumns);
  return allowedValues(predicate, predicate.column) ? [predicate.column] : [];
}

/** Indexes know a column by the name and type that it had then. */
function storedFields(table: Table, schema: TableSchema, positions: readonly number[]): Map<number, Field> {
  const byId = new Map(schema.fields.map((field) => [field.id, field]));
  return new Map(
    positions.flatMap((position) => {
      const field = table.fields[position];
      const stored = field && byId.get(field.id);
      return stored && keepsValues(stored.type, field.type) ? [[position, stored]] : [];
    }),
  );
}

/** ORC gives a CHAR back without the trailing spaces with which Java has indexed it. */
function asIndexed(stored: ReadonlyMap<number, Field>, file: DataFile): ReadonlyMap<number, Field> {
  return file.name.endsWith('.orc') ? new Map([...stored].filter(([, { type }]) => type.kind !== 'CHAR')) : stored;
}

/** An answer never depends on an index, so one that is missing or damaged costs only a warning. */
async function admits(
  table: Table,
  { bucket, file }: PlacedFile,
  stored: ReadonlyMap<number, Field>,
  filter: Predicate,
): Promise<boolean> {
  const [dataPath, ...extras] = table.paths.dataFileWithExtras(bucket, file);
  const bytes = file.embeddedIndex ?? (await readIndexes(table, extras.find(isIndex)!));
  try {
    if (!bytes) throw new Error('it is missing');
    return await indexesAdmit(decodeFileIndexes(bytes), file.rowCount, stored, filter);
  } catch (error) {
    warn(`the index of ${dataPath} is passed over until compaction rewrites that file`, error);
    return true;
  }
}

async function readIndexes(table: Table, path: string): Promise<Buffer | undefined> {
  const bytes = indexFiles(table).get(path) ?? (await table.context.store.read(path));
  if (bytes) indexFiles(table).set(path, bytes);
  return bytes;
}
