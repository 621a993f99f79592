import type { Relation } from '../../engine/relation.ts';

import type { Work } from '../../engine/work.ts';
import type { LocalFile } from '../../files/file-format.ts';
import type { Field } from '../../types/data-type.ts';
import type { OptionGroup, Options } from '../../types/options.ts';
import { copyLines } from '../text/print-value.ts';
import { plainText, type TextFile } from '../text/text-file.ts';

export interface ReadRequest {
  readonly files: readonly LocalFile[];
  /** All that the files hold. */
  readonly fields: readonly Field[];
  /** The positions of the fields that are wanted. */
  readonly columns: readonly number[];
  readonly options: Options;
}

/** A value of the `format` option. */
export interface Format {
  readonly options: OptionGroup;
  /** Ends the names of the files that are written. */
  readonly suffix: string;
  /** Its rows are changes, both ways. */
  readonly changes?: boolean;
  /** A query of the wanted fields as `c0`, `c1`, …, with `file`, an index into the files, and `kind` for changes. */
  read(work: Work, request: ReadRequest): Promise<string>;
  /** Writes the rows, in order, to new files in an empty folder. */
  write(work: Work, rows: Relation, fields: readonly Field[], folder: string, options: Options): Promise<Written>;
}

export interface Written {
  readonly paths: readonly string[];
  readonly rowCount: number;
}

export async function textFiles(work: Work, files: readonly LocalFile[]): Promise<TextFile[]> {
  const plain: TextFile[] = [];
  for (const { path } of files) plain.push(await plainText(work, { name: path, path }));
  return plain;
}

/** Writes `line`, an expression over the rows, for each of them. */
export async function writeLines(work: Work, rows: Relation, line: string, folder: string): Promise<Written> {
  const path = `${folder}/lines`;
  const rowCount = await copyLines(work, `SELECT ${line} FROM (${rows.sql})`, path);
  return { paths: rowCount > 0 ? [path] : [], rowCount };
}
