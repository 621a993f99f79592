import { tryCastDatum } from '../../expr/cast-datum.ts';
import { canCast } from '../../expr/cast-rules.ts';
import { decodeRow } from '../../format/binary-row.ts';
import type { DataFile } from '../../format/manifest.ts';
import { type ColumnStats, columnStatsOf } from '../../format/stats.ts';
import type { Field } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { snapshotToRead, withSchemaOfThen } from '../history/travel.ts';
import { type BucketFiles, liveBuckets } from '../log/live-files.ts';
import type { Table } from '../table.ts';
import { heldText, listText, mapText } from './java-text.ts';
import { bigint, int, listing, nullable, type SystemTable, text, wallTime } from './listing.ts';
import { partitionLabel } from './storage-tables.ts';

interface ListedFile {
  readonly bucket: BucketFiles;
  readonly file: DataFile;
  /** The table under the schema that the file was written with. */
  readonly written: Table;
  /** The columns whose statistics are shown. */
  readonly shown: readonly Field[];
}

const SOURCE_NAMES = { write: 'APPEND', compaction: 'COMPACT' };

export function filesTable(table: Table): SystemTable {
  return listing<ListedFile>(
    () => listFiles(table),
    [
      nullable(text('partition', ({ bucket }) => partitionLabel(table, bucket.partition.bytes))),
      int('bucket', ({ bucket }) => bucket.bucket),
      text('file_path', ({ bucket, file }) => file.externalPath ?? table.paths.dataFile(bucket, file)),
      text('file_format', ({ file }) => file.name.slice(file.name.lastIndexOf('.') + 1)),
      bigint('schema_id', ({ file }) => file.schemaId),
      int('level', ({ file }) => file.level),
      bigint('record_count', ({ file }) => file.rowCount),
      bigint('file_size_in_bytes', ({ file }) => file.size),
      nullable(text('min_key', ({ written, file }) => keyText(written, file.minKey))),
      nullable(text('max_key', ({ written, file }) => keyText(written, file.maxKey))),
      text('null_value_counts', (listed) => statsText(listed, ({ nullCount }) => String(nullCount))),
      text('min_value_stats', (listed) => statsText(listed, ({ min }, { type }) => heldText(min, type))),
      text('max_value_stats', (listed) => statsText(listed, ({ max }, { type }) => heldText(max, type))),
      nullable(bigint('min_sequence_number', ({ file }) => file.minSequence)),
      nullable(bigint('max_sequence_number', ({ file }) => file.maxSequence)),
      nullable(wallTime('creation_time', ({ file }) => file.creationTime)),
      nullable(bigint('deleteRowCount', ({ file }) => file.deleteRowCount)),
      nullable(text('file_source', ({ file }) => file.source && SOURCE_NAMES[file.source])),
    ],
  );
}

async function listFiles(table: Table): Promise<ListedFile[]> {
  const shown = (await withSchemaOfThen(table)).fields;
  const versions = new Map((await table.schemas.all()).map((schema) => [schema.id, table.withSchema(schema)]));
  const listed: ListedFile[] = [];
  for (const bucket of await liveBuckets(table, (await snapshotToRead(table)).snapshot)) {
    for (const file of bucket.files) {
      const written = versions.get(file.schemaId) ?? table.withSchema(await table.schemas.get(file.schemaId));
      listed.push({ bucket, file, written, shown });
    }
  }
  return listed;
}

function keyText(written: Table, key: Uint8Array): string | undefined {
  const keyTypes = written.typesOf(written.trimmedKey);
  if (keyTypes.length === 0) return undefined;
  return listText(decodeRow(key, keyTypes).map((value, i) => heldText(value, keyTypes[i]!)));
}

function statsText(listed: ListedFile, print: (stats: ColumnStats, field: Field) => string): string {
  return mapText(listed.shown.map((field) => [field.name, print(statsOf(listed, field), field)]));
}

function statsOf({ file, written }: ListedFile, field: Field): ColumnStats {
  const position = written.fields.findIndex(({ id }) => id === field.id);
  if (position < 0) return { min: null, max: null, nullCount: file.rowCount };
  const { min, max, nullCount } = columnStatsOf(file, written.fields, position);
  const from = written.fields[position]!.type;
  const evolve = (bound: Datum): Datum =>
    canCast(from, field.type) ? tryCastDatum(bound, from, field.type, { timeZone: 'UTC' }) : null;
  return { min: evolve(min), max: evolve(max), nullCount };
}
