import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Work } from '../../engine/work.ts';
import { parquetFields } from '../../files/parquet/read.ts';
import { type DataType, isTimestamp, withNullable } from '../../types/data-type.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import { localPathOf, unreadable } from '../filesystem/folder.ts';
import { readParquetFiles } from '../filesystem/parquet-format.ts';
import { contentSuffix, plainText, readBytes, scratchCopy, type TextFile, textChunks } from '../text/text-file.ts';
import { openCsv } from './csv-file.ts';
import { findHeader } from './csv-header.ts';
import type { FileOptions, Incoming, Reading } from './incoming.ts';
import { openJson } from './json-file.ts';

/** A path, or a file's content. */
export type FileSource = string | AsyncIterable<Uint8Array | string>;

/** A file on local disk, unpacked and in UTF-8 if it is text. */
export interface ReadyFile extends TextFile {
  readonly isParquet: boolean;
}

const HEAD_BYTES = 2 ** 20;
const OTHER_FORMATS: readonly (readonly [magic: RegExp, name: string])[] = [
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are the formats' magic bytes
  [/^PK\x03\x04|^\xd0\xcf\x11\xe0/, 'a spreadsheet or a zip archive (save it as CSV)'],
  // biome-ignore lint/suspicious/noControlCharactersInRegex: as above
  [/^Obj\x01|^ORC[\x00-\x1f\x80-\xff]/, 'an Avro or ORC file'],
  [/^%PDF/, 'a PDF'],
];
// biome-ignore lint/suspicious/noControlCharactersInRegex: as above
const COMPRESSED = /^\x1f\x8b|^\x28\xb5\x2f\xfd/;
const MARKUP = /^\s*<(\?xml|!doctype|html)\b/i;

export async function readyFile(work: Work, source: FileSource, { format, encoding }: FileOptions): Promise<ReadyFile> {
  const file = typeof source === 'string' ? await onDisk(work, source) : await scratchCopy(work, 'the input', source);
  if (format ? format === 'parquet' : (await magicOf(file)) === 'PAR1' || contentSuffix(file.name) === '.parquet')
    return { ...file, isParquet: true };
  const magic = await magicOf(file);
  const other = OTHER_FORMATS.find(([pattern]) => pattern.test(magic));
  if (other) throw unsupported(`${file.name}: loading ${other[1]}`, { remedy: 'load takes CSV, JSON and Parquet' });
  const text = await plainText(work, file, encoding);
  if (COMPRESSED.test(await magicOf(text)))
    throw invalid(`${file.name} is compressed, but has no suffix such as .gz or .zst; unpack it first`);
  return { ...text, isParquet: false };
}

async function magicOf({ name, path }: TextFile): Promise<string> {
  return (await readBytes(path, 0, 4).catch((error) => Promise.reject(unreadable(name, error)))).toString('latin1');
}

async function onDisk(work: Work, name: string): Promise<TextFile> {
  const path = localPathOf(name);
  const status = await stat(path).catch((error) => Promise.reject(unreadable(name, error)));
  if (status.isDirectory())
    throw invalid(`${name} is a folder; load its files one by one, or read it with the filesystem connector`);
  // A pipe can be read only once.
  return status.isFile() ? { name, path } : scratchCopy(work, name, createReadStream(path));
}

export async function openFile(file: ReadyFile, reading: Reading): Promise<Incoming> {
  if (file.isParquet) return openParquet(file, reading);
  let head = '';
  for await (head of textChunks(reading.work, file)) break;
  if (head.trim() === '') throw invalid(`${file.name} is empty`);
  if (!reading.options.format && MARKUP.test(head))
    throw invalid(`${file.name} is XML or a web page; load takes CSV, JSON and Parquet`);
  const suffix = contentSuffix(file.name);
  const looksLikeJson =
    /^\.(json|jsonl|ndjson)$/.test(suffix) || (!/^\.[ct]sv$/.test(suffix) && /^\s*(\{|\[\s*[{\]])/.test(head));
  if (reading.options.format ? reading.options.format === 'json' : looksLikeJson) return openJson(file, head, reading);
  const whole = (await stat(file.path)).size <= HEAD_BYTES;
  return openCsv(file, findHeader(file, head, whole, reading), reading);
}

async function openParquet({ path }: TextFile, { work, warn }: Reading): Promise<Incoming> {
  const file = { path, size: (await stat(path)).size };
  const stored = await parquetFields(file);
  return {
    fields: stored,
    async read(columns) {
      const fields = columns.map(({ name, type, isKey }) => ({
        name,
        type: type ?? withNullable(stored.find((field) => field.name === name)!.type, !isKey),
      }));
      for (const { name, type } of fields) {
        const [had, kept] = [digitsOf(stored.find((field) => field.name === name)!.type), keptDigits(type)];
        if (kept < had) warn(`column '${name}' has ${had} digits after the second, of which ${kept} are kept`);
      }
      const rows = await readParquetFiles(work, [file], fields);
      return { sql: `SELECT * EXCLUDE (file) FROM (${rows})`, types: fields.map((field) => field.type) };
    },
  };
}

const digitsOf = (type: DataType): number => (type.kind === 'TIME' || isTimestamp(type) ? type.precision : 0);

/** Parquet stores milli-, micro- or nanoseconds, and a TIME always holds milliseconds. */
const keptDigits = (type: DataType): number => (isTimestamp(type) ? Math.max(3, Math.ceil(type.precision / 3) * 3) : 3);
