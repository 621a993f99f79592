import { mkdir } from 'node:fs/promises';
import { column } from '../../engine/relation.ts';
import type { Work } from '../../engine/work.ts';
import { GIVEN_GROUPS, type RowBuffer } from '../../files/buffer/row-buffer.ts';
import { sortRows } from '../../files/buffer/sort.ts';
import { FileRoller } from '../../files/file-roller.ts';
import { fileFormat } from '../../files/formats.ts';
import { parquetOptions } from '../../files/parquet/write/compression.ts';
import { groupedEngine } from '../scan/merged.ts';
import { allFields, columnList, groupField } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { countRetractions } from './bucket-writer.ts';

/**
 * Leaves one record for each key. `ids` are sorted by group, key and arrival, and so is the result; `repeats` marks
 * those whose key is that of the one before.
 */
export async function mergeRepeats(
  work: Work,
  table: Table,
  rows: RowBuffer,
  ids: Int32Array,
  repeats: Uint8Array,
): Promise<Int32Array> {
  if (!repeats.includes(1)) return ids;
  const engine = groupedEngine(table);
  if (engine.picks) return idsWhere(ids, (i) => repeats[engine.picks === 'first' ? i : i + 1] !== 1);

  // The records of repeated keys go back to the engine, by way of a file.
  const isAlone = (i: number): boolean => repeats[i] !== 1 && repeats[i + 1] !== 1;
  const repeated = idsWhere(ids, (i) => !isAlone(i));
  const kinds = rows.columns[table.fields.length]!;
  const sources = [...rows.columns.slice(0, table.fields.length), rows.groups, kinds];
  const stored = sources.map(({ type }, i) => ({ name: column(i), type }));
  const parquet = fileFormat('parquet');
  const folder = await work.scratchPath();
  await mkdir(folder);
  const roller = new FileRoller(
    await parquet.writers(stored, { [parquetOptions.compression.key]: 'none' }),
    folder,
    Number.POSITIVE_INFINITY,
  );
  await roller.write(sources, repeated, work.signal);
  const file = await parquet.read(work, await roller.finish(), stored);

  const fields = [...allFields(table), groupField(table)];
  const records = `SELECT ${columnList(fields)}, pos AS seq, ${column(fields.length)} AS kind FROM (${file.sql})`;
  const merged = engine.merge(records, fields, {
    work,
    count: repeated.length,
    retractions: countRetractions(kinds, repeated) > 0,
  });
  const sql = `SELECT ${columnList(allFields(table))}, kind, ${column(groupField(table))} FROM (${merged})`;
  const [alone, added] = [idsWhere(ids, isAlone), (await rows.collect(sql, GIVEN_GROUPS, false))!];
  const result = new Int32Array(alone.length + added.length);
  result.set(alone);
  result.set(added, alone.length);
  sortRows(result, [rows.groups, ...table.trimmedKey.map((position) => rows.columns[position]!)]);
  return result;
}

/** A typed array's own `filter` is several times slower. */
function idsWhere(ids: Int32Array, test: (index: number) => boolean): Int32Array {
  const kept = new Int32Array(ids.length);
  let count = 0;
  for (let i = 0; i < ids.length; i++) if (test(i)) kept[count++] = ids[i]!;
  return kept.subarray(0, count);
}
