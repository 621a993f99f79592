// Where a file keeps what.
import type { ByteRange } from '../../storage/file-store.ts';
import type { Field } from '../../types/data-type.ts';
import { unsupported } from '../../types/errors.ts';
import type { LocalFile } from '../file-format.ts';
import { readBytes } from '../read-bytes.ts';
import {
  columnMetadata,
  FOOTER_SIZE,
  Footer,
  fileDescriptor,
  MAGIC,
  type StoredField,
  TABLE_ENTRY_SIZE,
} from './metadata.ts';
import { resolveColumns, type StoredColumn } from './resolve.ts';
import { StoredPage } from './stored-page.ts';

/** On a remote store this much of a file's end comes with its footer, as it usually has all the metadata. */
const TAIL_BYTES = 2 ** 16;
/** Lance addresses the rows of a file with 32 bits. */
const MAX_ROWS = 2 ** 32;

export interface FileMetadata {
  /** Such as `2.0`. */
  readonly version: string;
  readonly rowCount: number;
  readonly fields: readonly StoredField[];
  /** Where each column's message lies. */
  readonly columns: readonly ByteRange[];
}

export async function readMetadata(file: LocalFile): Promise<FileMetadata> {
  await file.fetch?.([{ offset: Math.max(0, file.size - TAIL_BYTES), length: Math.min(file.size, TAIL_BYTES) }]);
  const [footer] = (await readBytes(file, [{ offset: file.size - FOOTER_SIZE, length: FOOTER_SIZE }])) as [Buffer];
  if (!footer.subarray(-MAGIC.length).equals(MAGIC)) throw new Error(`it does not end with '${MAGIC}'`);
  const version = `${footer.readUInt16LE(Footer.major)}.${footer.readUInt16LE(Footer.minor)}`.replace(/^0\.3$/, '2.0');
  if (!version.startsWith('2.')) throw unsupported(`version ${version} of the Lance format, which ${file.path} has,`);
  const table = (at: number, count: number): ByteRange => ({
    offset: Number(footer.readBigUInt64LE(at)),
    length: count * TABLE_ENTRY_SIZE,
  });
  const [columns, buffers] = (
    await readBytes(file, [
      table(Footer.columnTable, footer.readUInt32LE(Footer.columnCount)),
      table(Footer.bufferTable, 1),
    ])
  ).map(rangesOf);
  const { schema, rowCount = 0 } = fileDescriptor.decode((await readBytes(file, buffers!))[0]!);
  if (!schema?.fields) throw new Error('it has no schema');
  if (rowCount > MAX_ROWS) throw new Error(`it claims ${rowCount} rows`);
  return { version, rowCount, fields: schema.fields, columns: columns! };
}

function rangesOf(table: Buffer): ByteRange[] {
  const number = (at: number): number => Number(table.readBigUInt64LE(at));
  return Array.from({ length: table.length / TABLE_ENTRY_SIZE }, (_, i) => ({
    offset: number(i * TABLE_ENTRY_SIZE),
    length: number(i * TABLE_ENTRY_SIZE + 8),
  }));
}

/** Finds `fields` by name in a file of version 2.0. It reads the messages of their columns only. */
export async function findColumns(
  file: LocalFile,
  metadata: FileMetadata,
  fields: readonly Field[],
): Promise<(StoredColumn<StoredPage> | undefined)[]> {
  if (metadata.columns.length !== metadata.fields.length) {
    throw unsupported(`the Lance file ${file.path}, which packs several fields into one column,`);
  }
  // The first column is always looked at, to bear out the row count.
  const wanted = new Map<number, StoredPage[]>([[0, []]]);
  const columns = resolveColumns(
    metadata.fields,
    fields,
    (index) => wanted.set(index, wanted.get(index) ?? []).get(index)!,
  );
  const messages = await readBytes(
    file,
    Array.from(wanted.keys(), (index) => metadata.columns[index]!),
  );
  for (const [i, pages] of [...wanted.values()].entries()) {
    const column = columnMetadata.decode(messages[i]!);
    if (!column.encoding?.direct?.any?.value?.values)
      throw unsupported(`the kind of a column in the Lance file ${file.path}`);
    for (const stored of column.pages ?? []) pages.push(new StoredPage(file, stored, pages.at(-1)));
  }
  requireLength(wanted.get(0)!, metadata.rowCount);
  for (const column of columns) requireLengths(column, metadata.rowCount);
  return columns;
}

function requireLength(pages: readonly StoredPage[], length: number): void {
  const found = pages.at(-1)?.end ?? 0;
  if (found !== length) throw new Error(`a column has ${found} values, not ${length}`);
}

function requireLengths(column: StoredColumn<StoredPage> | undefined, length: number): void {
  if (!column) return;
  requireLength(column.pages, length);
  const inner = column.type.kind === 'ARRAY' ? (column.pages.at(-1)?.itemsEnd ?? 0) : length;
  for (const child of column.children) requireLengths(child, inner);
}

/** The pages of a column and of those inside it. */
export const pagesOf = (column: StoredColumn<StoredPage> | undefined): StoredPage[] =>
  column ? column.pages.concat(column.children.flatMap(pagesOf)) : [];
