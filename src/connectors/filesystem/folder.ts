// The files under a table's path, and the partitions that their folders name.
import { readdir, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { absolutePath } from '../../catalog/location.ts';
import type { LocalFile } from '../../files/file-format.ts';
import { type Field, isFloating, isInteger, typeName } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid, LochanError, unsupported } from '../../types/errors.ts';
import { datumConverter } from '../../types/given-values.ts';
import { systemProblem } from '../../types/system-problem.ts';

export interface FoundFile extends LocalFile {
  /** Milliseconds since 1970. */
  readonly modified: number;
}

/** An absolute path, from a path or a `file:` URI. */
export function localPathOf(location: string): string {
  const [, scheme] = /^([a-z][a-z\d+.-]+):\//i.exec(location) ?? [];
  if (scheme !== undefined && scheme.toLowerCase() !== 'file')
    throw unsupported(`reading or writing files on '${scheme}:'`, { remedy: 'give a local path' });
  if (location === '') throw invalid('the path is empty');
  return absolutePath(location);
}

/** `part-2` comes before `part-10`. */
const sortKey = (name: string): string => name.replace(/\d+/g, (digits) => digits.padStart(24, '0'));

/** The file itself, or all files below the folder in the order of their names. `_x` and `.x` are hidden, as in Flink. */
export async function findFiles(path: string, checkPath?: (path: string) => void): Promise<FoundFile[]> {
  checkPath?.(path);
  try {
    const status = await stat(path);
    if (status.isFile()) return [{ path, size: status.size, modified: Math.floor(status.mtimeMs) }];
    if (!status.isDirectory()) throw invalid(`${path} is neither a file nor a folder`);
    const names = (await readdir(path)).filter((name) => !/^[._]/.test(name));
    const ordered = names
      .map((name) => [`${sortKey(name)}/${name}`, name] as const)
      .sort(([a], [b]) => (a < b ? -1 : 1));
    return (await Promise.all(ordered.map(([, name]) => findFiles(join(path, name), checkPath)))).flat();
  } catch (error) {
    throw unreadable(path, error);
  }
}

export function unreadable(name: string, error: unknown): LochanError {
  if (error instanceof LochanError) return error;
  if ((error as NodeJS.ErrnoException).code === 'ENOENT') return invalid(`${name} does not exist`);
  return new LochanError('unavailable', `cannot read ${name}: ${systemProblem(error)}`, { cause: error });
}

const unescapeName = (text: string): string =>
  text.replace(/%([0-7][\da-f])/gi, (_, code: string) => String.fromCharCode(Number.parseInt(code, 16)));

/** The values that the `key=value` folders between `root` and a file give to the partition columns. */
export function partitionValues(root: string, path: string, keys: readonly Field[], nullName: string): Datum[] {
  const folders = path.slice(root.length).split(sep).slice(0, -1);
  const texts = new Map(folders.map((folder) => folder.split(/=(.*)/s, 2).map(unescapeName) as [string, string]));
  return keys.map(({ name, type }) => {
    const text = texts.get(name);
    if (text === undefined) throw invalid(`${path} is in no folder named ${name}=…, which the partitioned table needs`);
    try {
      // Flink names a DATE's folder after its day number.
      if (type.kind === 'DATE' && /^-?\d{1,7}$/.test(text)) return Number(text);
      return datumConverter(type)(text === nullName ? null : folderValue(text, type));
    } catch {
      throw invalid(`${path}: the folder's value '${text}' for column '${name}' is not a valid ${typeName(type)}`);
    }
  });
}

function folderValue(text: string, type: Field['type']): unknown {
  if (isInteger(type)) return /^[+-]?\d+$/.test(text) ? BigInt(text) : text;
  if (isFloating(type))
    return text === 'NaN' || !Number.isNaN(Number.parseFloat(text) + Number(text)) ? Number(text) : text;
  if (type.kind === 'BOOLEAN') return /^(true|false)$/i.test(text) ? /^t/i.test(text) : text;
  return type.kind === 'TIMESTAMP_LTZ' ? text.replace(/Z?$/, 'Z') : text;
}
