import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Work } from '../../engine/work.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import { localPathOf, unreadable } from '../filesystem/folder.ts';
import { refuseDump } from '../text/dump.ts';
import { contentSuffix, plainText, readBytes, scratchCopy, type TextFile, textChunks } from '../text/text-file.ts';
import { openCsv } from './csv-file.ts';
import { findHeader } from './csv-header.ts';
import type { FileOptions, Incoming, Reading } from './incoming.ts';
import { openJson } from './json-file.ts';
import { openParquet } from './parquet-file.ts';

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
const OTHER_TEXTS: readonly (readonly [start: RegExp, name: string])[] = [
  [/^\s*<(\?xml|!doctype|html)\b/i, 'XML or a web page'],
  [/^\{\\rtf/, 'rich text (save it as plain text)'],
  [
    /^\s*(\+-[-+]+\+|┌[─┬]+┐|\|.*\|\s+\|[-:| ]+\||.*[\r\n]+-+(\+-+)+)\s*[\r\n]/,
    'a table drawn for people (export its rows as CSV)',
  ],
  [/^version https:\/\/git-lfs\./, 'a pointer to a file in Git LFS (fetch that with `git lfs pull`)'],
];
/** Windows' `copy a.csv+b.csv` ends its result with Ctrl-Z. */
const END_MARK = 0x1a;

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
  return { ...(await withoutEndMark(work, text)), isParquet: false };
}

async function withoutEndMark(work: Work, file: TextFile): Promise<TextFile> {
  const last = (await stat(file.path)).size - 1;
  if (last < 1 || (await readBytes(file.path, last, 1))[0] !== END_MARK) return file;
  return scratchCopy(work, file.name, createReadStream(file.path, { end: last - 1 }));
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
  refuseDump(file.name, head);
  const other = !reading.options.format && OTHER_TEXTS.find(([start]) => start.test(head));
  if (other) throw invalid(`${file.name} is ${other[1]}; load takes CSV, JSON and Parquet`);
  const suffix = contentSuffix(file.name);
  if (!reading.options.format && /^\.(sql|ya?ml)$/.test(suffix))
    throw invalid(
      `${file.name} is named as a script or a pipeline, which \`lochan run\` takes; if it holds CSV or JSON, give --format`,
    );
  const looksLikeJson =
    /^\.(json|jsonl|ndjson)$/.test(suffix) || (!/^\.[ct]sv$/.test(suffix) && /^\s*(\{|\[\s*[{\]])/.test(head));
  if (reading.options.format ? reading.options.format === 'json' : looksLikeJson) return openJson(file, head, reading);
  const whole = (await stat(file.path)).size <= HEAD_BYTES;
  return openCsv(file, findHeader(file, head, whole, reading), reading);
}
