// With data evolution, a range of row ids has one or more main files, which each hold some columns of all its rows, and
// side files, which hold the blobs or the vectors of some of its rows. To the rest of the table layer a range is one
// `PlacedFile`: its oldest main file, which carries the deletion vector, with all its files as `parts`.
import { BLOB_SUFFIX } from '../../files/blob/layout.ts';
import type { DataFile } from '../../format/manifest.ts';
import type { TableSchema } from '../../format/schema.ts';
import type { Field } from '../../types/data-type.ts';
import { corrupt } from '../../types/errors.ts';
import type { PlacedFile } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { splitsColumns } from './options.ts';
import { fieldsIn } from './row-ids.ts';

export const VECTOR_INFIX = 'vector.';

export type Schemas = ReadonlyMap<number, TableSchema>;

export const isBlobFile = ({ name }: DataFile): boolean => name.endsWith(BLOB_SUFFIX);

export const isSideFile = (file: DataFile): boolean =>
  file.writeColumns !== undefined && (isBlobFile(file) || file.name.includes(`.${VECTOR_INFIX}`));

export const endOf = (file: DataFile): number => file.firstRowId! + file.rowCount;

/** Newest first. */
export const partsOf = (placed: PlacedFile): readonly DataFile[] => placed.parts ?? [placed.file];

/** Some column of the range lies in a newer main file than its first. */
export const hasColumnUpdates = (range: PlacedFile): boolean =>
  partsOf(range).some((file) => file !== range.file && !isSideFile(file));

export const rowsInMainFiles = (files: readonly DataFile[]): number =>
  files.reduce((sum, file) => sum + (isSideFile(file) ? 0 : file.rowCount), 0);

/** The ranges that the files make, by rising row id. Other tables' files stay as they are. */
export function joinRanges(table: Table, files: PlacedFile[]): PlacedFile[] {
  if (!splitsColumns(table)) return files;
  return overlapping(files).map((group) => {
    const misfit = misfitIn(group.map(({ file }) => file));
    if (misfit) throw corrupt(`the files of table ${table.name} do not make whole rows: ${misfit}`);
    const newestFirst = group.sort(
      (left, right) =>
        Number(right.file.maxSequence - left.file.maxSequence) || (left.file.name < right.file.name ? 1 : -1),
    );
    return { ...newestFirst.findLast(({ file }) => !isSideFile(file))!, parts: newestFirst.map(({ file }) => file) };
  });
}

/** The files of a bucket that were made at that time or later, with the older ones that hold columns of their rows. */
export function createdSince(table: Table, files: readonly DataFile[], time: number | undefined): readonly DataFile[] {
  if (time === undefined) return files;
  const isNew = (file: DataFile): boolean => (file.creationTime ?? 0) >= time;
  if (!splitsColumns(table)) return files.filter(isNew);
  const ranges = overlapping(files.map((file) => ({ file }))).map((range) => range.map(({ file }) => file));
  return ranges.filter((range) => range.some(isNew)).flat();
}

/** Groups the files that share row ids. */
export function overlapping<T extends { readonly file: DataFile }>(files: readonly T[]): T[][] {
  const groups: T[][] = [];
  let end = Number.NEGATIVE_INFINITY;
  for (const item of files.toSorted((left, right) => left.file.firstRowId! - right.file.firstRowId!)) {
    if (item.file.firstRowId! < end) groups.at(-1)!.push(item);
    else groups.push([item]);
    end = Math.max(end, endOf(item.file));
  }
  return groups;
}

/** Why files that share row ids are no range. */
export function misfitIn(files: readonly DataFile[]): string | undefined {
  const unnumbered = files.find(({ firstRowId }) => firstRowId === undefined);
  if (unnumbered) return `${unnumbered.name} has no row ids`;
  const main = files.find((file) => !isSideFile(file));
  if (!main) return `no file has the other columns of the rows in ${files[0]!.name}`;
  const fits = (file: DataFile): boolean =>
    file.firstRowId! >= main.firstRowId! &&
    endOf(file) <= endOf(main) &&
    (isSideFile(file) || file.rowCount === main.rowCount);
  const stray = files.find((file) => !fits(file));
  return stray && `${stray.name} and ${main.name} share only some of their rows`;
}

/** The stored schemas of the files, by id. */
export async function schemasOf(table: Table, files: readonly PlacedFile[]): Promise<Schemas> {
  const schemas = new Map([[table.schema.id, table.schema]]);
  for (const { schemaId } of files.flatMap(partsOf)) {
    if (!schemas.has(schemaId)) schemas.set(schemaId, await table.schemas.get(schemaId));
  }
  return schemas;
}

const heldIds = new WeakMap<DataFile, ReadonlySet<number | undefined>>();

/** The files of a range that hold a field, newest first. */
export function holdersOf(placed: PlacedFile, field: Field, schemas: Schemas): DataFile[] {
  return partsOf(placed).filter((file) => {
    if (!heldIds.has(file))
      heldIds.set(file, new Set(fieldsIn(file, schemas.get(file.schemaId)!.fields).map(({ id }) => id)));
    return heldIds.get(file)!.has(field.id);
  });
}

/** Gives consecutive row ids to new files: a main file takes the next ones, and the side files after it share those. */
export function numberFiles<T extends { readonly file: DataFile }>(
  items: readonly T[],
  first: number,
  isNew: (item: T) => boolean = () => true,
): { items: T[]; next: number } {
  let [start, next] = [first, first];
  const sideEnds = new Map<string, number>();
  const numbered = items.map((item) => {
    if (!isNew(item)) return item;
    const { file } = item;
    const columns = isSideFile(file) ? JSON.stringify(file.writeColumns) : undefined;
    if (columns === undefined) {
      [start, next] = [next, next + file.rowCount];
      sideEnds.clear();
    }
    const firstRowId = (columns && sideEnds.get(columns)) || start;
    if (columns) sideEnds.set(columns, firstRowId + file.rowCount);
    return { ...item, file: { ...file, firstRowId } };
  });
  return { items: numbered, next };
}
