import { stat } from 'node:fs/promises';
import type { Work } from '../../engine/work.ts';
import type { LocalFile } from '../../files/file-format.ts';
import { parquetFields } from '../../files/parquet/read.ts';
import { type DataType, type Field, isTimestamp, typeName, types, withNullable } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import { readParquetFiles } from '../filesystem/parquet-format.ts';
import { matches } from '../text/parse-value.ts';
import type { TextFile } from '../text/text-file.ts';
import type { Incoming, Reading } from './incoming.ts';

/** A TIME always holds milliseconds. */
const TIME_DIGITS = 3;

export async function openParquet({ name: fileName, path }: TextFile, { work, warn }: Reading): Promise<Incoming> {
  const file = { path, size: (await stat(path)).size };
  const stored = await parquetFields(file);
  const storedAs = (name: string): Field => stored.find((field) => field.name === name)!;
  return {
    fields: stored,
    async read(columns) {
      const fields = columns.map(({ name, type, isKey }) => ({
        name,
        type: type ?? withNullable(storedAs(name).type, !isKey),
      }));
      for (const { name, type } of fields) {
        const from = storedAs(name);
        if (from.type.kind === 'TIME' && from.type.precision > TIME_DIGITS)
          warn(`column '${name}' has ${from.type.precision} digits after the second, of which ${TIME_DIGITS} are kept`);
        const cut = await timestampCutBy(type, from, file, work);
        if (cut)
          throw invalid(
            `${fileName}: column '${name}': ${typeName(withNullable(type, true))} would cut '${cut}'; make the column ${typeName(withNullable(from.type, true))}, or cut the values with CAST in an INSERT from the filesystem connector`,
          );
      }
      const rows = await readParquetFiles(work, [file], fields);
      return { sql: `SELECT * EXCLUDE (file) FROM (${rows})`, types: fields.map((field) => field.type) };
    },
  };
}

/** A value of the file's column that has more digits than the type keeps. Most writers give all columns 6 or 9. */
async function timestampCutBy(type: DataType, from: Field, file: LocalFile, work: Work): Promise<string | undefined> {
  if (!isTimestamp(type) || !isTimestamp(from.type)) return undefined;
  // Tables store milli-, micro- or nanoseconds.
  const kept = Math.max(3, Math.ceil(type.precision / 3) * 3);
  if (from.type.precision <= kept) return undefined;
  const texts = `SELECT CAST(c0 AS VARCHAR) AS text FROM (${await readParquetFiles(work, [file], [from])})`;
  const finer = `SELECT text FROM (${texts}) WHERE ${matches('text', `.*\\.\\d{${kept}}0*[1-9].*`)} LIMIT 1`;
  return (await work.rows(finer, [types.string]))[0]?.[0] as string | undefined;
}
