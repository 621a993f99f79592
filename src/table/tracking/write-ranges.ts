// Spreads rows over the files of their ranges.
import { column } from '../../engine/relation.ts';
import { fileFormat } from '../../files/formats.ts';
import type { DataFile } from '../../format/manifest.ts';
import { dimensionOf, isBlob } from '../../types/data-type.ts';
import { writeBlobFiles } from '../blob/write.ts';
import { allFields, columnList, groupField } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { type FileRequest, ofGroups, writeRowFiles } from '../write/data-files.ts';
import type { Draft } from '../write/draft.ts';
import { trackingOptions } from './options.ts';
import { VECTOR_INFIX } from './ranges.ts';

/** Rows that one main file holds, or would hold. */
interface Span {
  readonly group: number;
  readonly rowCount: number;
  readonly files: DataFile[];
  /** Chooses them among the staged rows. */
  readonly condition: string;
}

/**
 * As `writeDataFiles`, with blobs given as descriptors. Each main file is followed by its side files. If the request has
 * no column for a main file, its row counts must be exact.
 */
export async function writeRanges(draft: Draft, request: FileRequest): Promise<DataFile[][]> {
  const { work, table } = draft;
  const { columns = allFields(table), targets } = request;
  const blobs = columns.filter((position) => isBlob(table.fields[position]!.type));
  const vectors = vectorFields(table, columns);
  const main = columns.filter((position) => !blobs.includes(position) && !vectors.includes(position));
  if (main.length === columns.length || targets.length === 0) return writeRowFiles(draft, request);

  const group = column(groupField(table));
  const records = await request.records([...targets.keys()]);
  const sql = `SELECT ${columnList(columns)}, ${group} FROM (${records})${targets.length > 1 ? ` ORDER BY ${group}, seq` : ''}`;
  const staged = await work.stage({ sql, types: [] });
  const rows = `SELECT *, rowid AS seq FROM ${staged.table}`;
  const mainFiles =
    main.length === 0
      ? undefined
      : await writeRowFiles(draft, {
          ...request,
          columns: main,
          sharedInput: true,
          records: (some) => ofGroups(table, rows, some),
        });
  let start = 0;
  const spans = targets.flatMap((target, i) =>
    (mainFiles?.[i] ?? [undefined]).map((file): Span => {
      const { rowCount } = file ?? target;
      start += rowCount;
      return {
        group: i,
        rowCount,
        files: file ? [file] : [],
        condition: `rowid >= ${start - rowCount} AND rowid < ${start}`,
      };
    }),
  );
  for (const span of spans) {
    const { place } = targets[span.group]!;
    for (const position of blobs) {
      const descriptors = `SELECT ${column(position)} FROM ${staged.table} WHERE ${span.condition}`;
      span.files.push(...(await writeBlobFiles(draft, place, table.fields[position]!, descriptors)));
    }
    if (vectors.length === 0) continue;
    const [files] = await writeRowFiles(draft, {
      purpose: request.purpose,
      targets: [{ place, level: 0, rowCount: span.rowCount }],
      records: () => `SELECT * FROM ${staged.table} WHERE ${span.condition}`,
      columns: vectors,
      targetSize: trackingOptions.vectorFileSize.read(table.options),
      side: { format: fileFormat(trackingOptions.vectorFormat.read(table.options)!), infix: VECTOR_INFIX },
    });
    span.files.push(...files!);
  }
  const byGroup = targets.map((): DataFile[] => []);
  for (const span of spans) byGroup[span.group]!.push(...span.files);
  return byGroup;
}

function vectorFields(table: Table, columns: readonly number[]): number[] {
  if (!trackingOptions.vectorFormat.read(table.options)) return [];
  return columns.filter((position) => dimensionOf(table.fields[position]!.type) !== undefined);
}
