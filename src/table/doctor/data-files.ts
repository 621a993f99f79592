// Reads every live data file, and holds it to what the manifests say of it.

import { extname } from 'node:path';
import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { ALWAYS } from '../../expr/predicate.ts';
import { fileFormat } from '../../files/formats.ts';
import { columnStatsOf } from '../../format/stats.ts';
import { overlapped } from '../../storage/read-ahead.ts';
import { type DataType, isBinary, isNested, isVariant, types } from '../../types/data-type.ts';
import { compareDatums, compareRows, type Datum } from '../../types/datum.ts';
import { verifyBlobs } from '../blob/stored.ts';
import type { BucketFiles } from '../log/live-files.ts';
import { keyRangeOf, overlap } from '../scan/key-ranges.ts';
import { allFields, columnList, IS_ROW, localFileOf, type PlacedFile, readFiles } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { isBlobFile } from '../tracking/ranges.ts';
import { keyField } from '../write/batch.ts';
import { type Finding, fault, firstOf, type Patient } from './finding.ts';
import { damageIn } from './history.ts';

const FILES_PER_QUERY = 64;

type Flaw = 'missing' | 'damaged' | 'disordered' | 'misdescribed';

export interface DataReport {
  readonly findings: Finding[];
  readonly isReadable: boolean;
}

export async function examineDataFiles(
  work: Work,
  patient: Patient,
  buckets: readonly BucketFiles[],
): Promise<DataReport> {
  const { table } = patient;
  const flaws: Record<Flaw, string[]> = {
    missing: [],
    damaged: [],
    disordered: overlapsOf(table, buckets),
    misdescribed: [],
  };
  const bySchema = new Map<string, PlacedFile[]>();
  const { store } = table.context;
  const paths = buckets.flatMap((bucket) => bucket.files.map((file) => table.paths.dataFile(bucket, file)));
  const sizes = new Map(
    await overlapped(store, paths, async (path) => [path, (await store.status(path))?.size] as const),
  );
  for (const bucket of buckets) {
    for (const file of bucket.files) {
      const path = table.paths.dataFile(bucket, file);
      const size = sizes.get(path);
      const layout = JSON.stringify([file.schemaId, file.writeColumns]);
      if (size === undefined) flaws.missing.push(path);
      else if (size !== file.size) flaws.damaged.push(`the data file ${path} has ${size} bytes, not ${file.size}`);
      else if (isBlobFile(file))
        flaws.damaged.push(...found(await damageIn(() => verifyBlobs(work, table, { bucket, file }))));
      else if (bySchema.has(layout)) bySchema.get(layout)!.push({ bucket, file });
      else bySchema.set(layout, [{ bucket, file }]);
    }
  }
  for (const files of bySchema.values()) {
    const asWritten = table.withSchema(await table.schemas.get(files[0]!.file.schemaId));
    const examine = (some: readonly PlacedFile[]): Promise<string | undefined> =>
      damageIn(() => compare(work, asWritten, some, flaws));
    for (let start = 0; start < files.length; start += FILES_PER_QUERY) {
      const batch = files.slice(start, start + FILES_PER_QUERY);
      if (await examine(batch)) for (const placed of batch) flaws.damaged.push(...found(await examine([placed])));
    }
  }

  const forget = patient.call('remove_unexisting_files');
  const report = (flaw: Flaw, finding: (place: string) => Finding): Finding[] =>
    flaws[flaw].length > 0 ? [finding(firstOf(flaws[flaw]))] : [];
  return {
    isReadable: flaws.missing.length + flaws.damaged.length === 0,
    findings: [
      ...report('missing', (place) =>
        fault('files', `the data file ${place} is missing; restore it, or give up its rows`, forget),
      ),
      ...report('damaged', (place) =>
        fault('files', `${place}; restore it, or move it away and give up its rows`, forget),
      ),
      ...report('disordered', (place) =>
        fault('key order', `${place}, so merges and look-ups can go wrong`, patient.rewrite),
      ),
      ...report('misdescribed', (place) =>
        fault('statistics', `${place}, so reads can skip rows that match`, patient.rewrite),
      ),
    ],
  };
}

const found = (damage: string | undefined): string[] => (damage === undefined ? [] : [damage]);

/** Above level 0, the files of a level share no key. */
function overlapsOf(table: Table, buckets: readonly BucketFiles[]): string[] {
  if (table.primaryKey.length === 0) return [];
  return buckets.flatMap((bucket) => {
    const files = bucket.files
      .filter(({ level }) => level > 0)
      .sort((a, b) => a.level - b.level || compareRows(keyRangeOf(table, a).first, keyRangeOf(table, b).first));
    const clash = files.find((file, i) => files[i + 1]?.level === file.level && overlap(table, file, files[i + 1]!));
    return clash ? `files of level ${clash.level} overlap in ${table.paths.bucketFolder(bucket)}` : [];
  });
}

async function compare(
  work: Work,
  table: Table,
  files: readonly PlacedFile[],
  flaws: Record<Flaw, string[]>,
): Promise<void> {
  const fields = allFields(table);
  const records = await readFiles(work, table, files, fields, ALWAYS);
  const isOrdered = (position: number): boolean =>
    ![isNested, isBinary, isVariant].some((test) => test(table.fields[position]!.type));
  const boundType = (position: number): DataType => (isOrdered(position) ? table.fields[position]!.type : types.bigint);
  // Hashing is there to make the engine decode the column.
  const bounded = (position: number): string =>
    isOrdered(position) ? column(position) : `(hash(${column(position)}) >> 1)::BIGINT`;
  const measures = fields.map(
    (position) => `count(${column(position)}), min(${bounded(position)}), max(${bounded(position)})`,
  );
  const measured = await work.rows(
    `SELECT file, count(*), count(*) FILTER (NOT ${IS_ROW}), ${measures} FROM (${records}) GROUP BY file`,
    [
      types.int,
      types.bigint,
      types.bigint,
      ...fields.flatMap((position) => [types.bigint, boundType(position), boundType(position)]),
    ],
  );
  await decodeKeyCopies(work, table, files);
  const disorders = table.primaryKey.length > 0 ? await keyDisorders(work, table, files, records) : [];
  const pathOf = ({ bucket, file }: PlacedFile): string => table.paths.dataFile(bucket, file);
  flaws.disordered.push(...disorders.map(([placed, what]) => `${pathOf(placed)} ${what}`));

  for (const [index, count, retractions, ...values] of measured) {
    const placed = files[index as number]!;
    const { file } = placed;
    const wrong = fields.find((position) => {
      const [present, least, most] = values.slice(3 * position) as [bigint, Datum, Datum];
      const { min, max, nullCount } = columnStatsOf(file, table.fields, position);
      if (table.partitionKey.includes(position)) return false;
      // Java gives a ROW the null count of its first field.
      if (isOrdered(position) && nullCount !== null && nullCount !== file.rowCount - Number(present)) return true;
      if (min === null || max === null || least === null) return false;
      return compareDatums(least, min) < 0 || (!Number.isNaN(most) && compareDatums(most, max) > 0);
    });
    if (Number(count) !== file.rowCount || (file.deleteRowCount ?? Number(retractions)) !== Number(retractions)) {
      flaws.misdescribed.push(`the manifest miscounts the records of ${pathOf(placed)}`);
    } else if (wrong !== undefined) {
      flaws.misdescribed.push(
        `the manifest's statistics of column '${table.fields[wrong]!.name}' are untrue of ${pathOf(placed)}`,
      );
    }
  }
}

/** Only Java reads these columns. */
async function decodeKeyCopies(work: Work, table: Table, files: readonly PlacedFile[]): Promise<void> {
  const fields = table.trimmedKey.map((position) => keyField(table, position));
  for (const placed of fields.length > 0 ? files : []) {
    const local = { ...localFileOf(work, table, placed), immutable: false };
    const { sql } = await fileFormat(extname(placed.file.name).slice(1)).read(work, [local], fields);
    await work.run(`SELECT max(hash(${columnList([...fields.keys()])})) FROM (${sql})`);
  }
}

async function keyDisorders(
  work: Work,
  table: Table,
  files: readonly PlacedFile[],
  records: string,
): Promise<[PlacedFile, string][]> {
  const key = table.trimmedKey;
  const pairs = `SELECT file, pos, ${columnList(key)}, row(${columnList(key)}) AS own, lag(row(${columnList(key)})) OVER () AS previous FROM (${records})`;
  const ends = ['arg_min', 'arg_max'].flatMap((pick) => key.map((position) => `${pick}(${column(position)}, pos)`));
  const rows = await work.rows(
    `SELECT file, bool_or(pos > 0 AND own <= previous), ${ends} FROM (${pairs}) GROUP BY file`,
    [types.int, types.boolean, ...table.typesOf([...key, ...key])],
  );
  return rows.flatMap(([index, falls, ...ends]): [PlacedFile, string][] => {
    const placed = files[index as number]!;
    const { first, last } = keyRangeOf(table, placed.file);
    if (falls) return [[placed, 'has keys that repeat or are out of order']];
    return compareRows([...first, ...last], ends) === 0
      ? []
      : [[placed, 'has another range of keys than its manifest says']];
  });
}
