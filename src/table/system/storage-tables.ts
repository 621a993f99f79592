import { decodeRow } from '../../format/binary-row.ts';
import type { IndexEntry, ManifestFile } from '../../format/manifest.ts';
import { types, withNullable } from '../../types/data-type.ts';
import { compareDatums } from '../../types/datum.ts';
import { type FileTotals, type PartitionSummary, readablePartitions, totalsOf } from '../history/partition-summary.ts';
import { withoutLostChangelog } from '../history/rollback.ts';
import { snapshotToRead } from '../history/travel.ts';
import { liveBuckets } from '../log/live-files.ts';
import { indexEntries, manifestsOf, readManifestList } from '../log/manifests.ts';
import type { Table } from '../table.ts';
import { rowText } from './java-text.ts';
import { bigint, type Column, int, listing, nullable, type SystemTable, text, wallTime } from './listing.ts';

export function partitionLabel(table: Table, row: Uint8Array): string {
  const keyTypes = table.typesOf(table.partitionKey);
  return rowText(decodeRow(row, keyTypes), keyTypes);
}

type Labelled = FileTotals & { readonly label: string };

const PARTITION: Column<Labelled> = nullable(text('partition', ({ label }) => label));

const TOTALS: readonly Column<FileTotals>[] = [
  bigint('record_count', ({ records }) => records),
  bigint('file_size_in_bytes', ({ bytes }) => bytes),
  bigint('file_count', ({ files }) => files),
  nullable(wallTime('last_update_time', ({ lastCreation }) => lastCreation)),
];

function byLabel<Summary extends PartitionSummary>(
  table: Table,
  summaries: readonly Summary[],
): (Summary & Labelled)[] {
  return summaries
    .map((summary) => ({ ...summary, label: partitionLabel(table, summary.partition.bytes) }))
    .sort((left, right) => compareDatums(left.label, right.label));
}

export function partitionsTable(table: Table): SystemTable {
  return listing<Labelled>(async () => byLabel(table, await readablePartitions(table)), [PARTITION, ...TOTALS]);
}

export function bucketsTable(table: Table): SystemTable {
  type Bucket = Labelled & { readonly bucket: number };
  const buckets = async (): Promise<Bucket[]> => {
    const summaries = (await liveBuckets(table, (await snapshotToRead(table)).snapshot))
      .filter(({ files }) => files.length > 0)
      .map(({ partition, bucket, files }) => ({ partition, bucket, ...totalsOf(files) }))
      .sort((left, right) => left.bucket - right.bucket);
    return byLabel(table, summaries);
  };
  return listing<Bucket>(buckets, [PARTITION, int('bucket', ({ bucket }) => bucket), ...TOTALS]);
}

export function manifestsTable(table: Table): SystemTable {
  const manifests = async (): Promise<ManifestFile[]> => {
    const { snapshot } = await snapshotToRead(table);
    if (!snapshot) return [];
    const changelog = await readManifestList(table, await withoutLostChangelog(table, snapshot), 'changelog');
    return [...(await manifestsOf(table, snapshot)), ...changelog];
  };
  return listing<ManifestFile>(manifests, [
    text('file_name', ({ name }) => name),
    bigint('file_size', ({ size }) => size),
    bigint('num_added_files', ({ addedFiles }) => addedFiles),
    bigint('num_deleted_files', ({ deletedFiles }) => deletedFiles),
    bigint('schema_id', ({ schemaId }) => schemaId),
    nullable(text('min_partition_stats', ({ partitionStats }) => partitionLabel(table, partitionStats.min))),
    nullable(text('max_partition_stats', ({ partitionStats }) => partitionLabel(table, partitionStats.max))),
  ]);
}

const VECTOR_RANGE = types.row([
  { name: 'f0', type: withNullable(types.string, false) },
  { name: 'f1', type: withNullable(types.int, false) },
  { name: 'f2', type: withNullable(types.int, false) },
  { name: '_CARDINALITY', type: types.bigint },
]);

export function indexesTable(table: Table): SystemTable {
  return listing<IndexEntry>(
    async () => indexEntries(table, (await snapshotToRead(table)).snapshot),
    [
      nullable(text('partition', ({ partition }) => partitionLabel(table, partition))),
      int('bucket', ({ bucket }) => bucket),
      text('index_type', ({ file }) => file.type),
      text('file_name', ({ file }) => file.name),
      bigint('file_size', ({ file }) => file.size),
      bigint('row_count', ({ file }) => file.rowCount),
      {
        name: 'dv_ranges',
        type: types.array(VECTOR_RANGE),
        value: ({ file }) =>
          file.vectors?.map(({ dataFile, offset, length, cardinality }) => [
            dataFile,
            offset,
            length,
            cardinality === undefined ? null : BigInt(cardinality),
          ]) ?? null,
      },
    ],
  );
}
