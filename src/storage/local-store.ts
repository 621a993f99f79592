// Calls that only touch the page cache are synchronous, as a trip through the thread pool costs more than they do.
// Syncs, large reads and listings, which do wait, run in the pool and side by side.

import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { promisify } from 'node:util';
import pLimit from 'p-limit';
import { allDone } from '../types/all-done.ts';
import { LochanError, messageOf } from '../types/errors.ts';
import type { Creation, FileStatus, FileStore, FinishedFile, FolderEntry, LocalCopy, NewFile } from './file-store.ts';
import { pauseIfDue } from './stretch.ts';
import { temporaryFiles } from './temporary-files.ts';

const SMALL_FILE = 256 * 1024;
/** Bounds the open descriptors. */
const syncs = pLimit(32);
const fsync = promisify(fs.fsync);

/** Tables on a local disk, safe beside other processes and beside one Java writer. */
export class LocalStore implements FileStore {
  async read(path: string): Promise<Buffer | undefined> {
    for (let pause = pauseIfDue(); pause; pause = pauseIfDue()) await pause;
    return attempt('read', path, { ENOENT: undefined, ENOTDIR: undefined }, () => {
      const status = fs.statSync(path, { throwIfNoEntry: false });
      return status && (status.size <= SMALL_FILE ? fs.readFileSync(path) : fs.promises.readFile(path));
    });
  }

  status(path: string): Promise<FileStatus | undefined> {
    return attempt('inspect', path, { ENOTDIR: undefined }, () => {
      const status = fs.statSync(path, { throwIfNoEntry: false });
      return status && { size: status.size, modified: status.mtimeMs, isFolder: status.isDirectory() };
    });
  }

  list(folder: string): Promise<FolderEntry[]> {
    return attempt('list', folder, { ENOENT: [], ENOTDIR: [] }, async () => {
      const entries = await fs.promises.readdir(folder, { withFileTypes: true });
      return entries.map((entry) => ({ name: entry.name, isFolder: entry.isDirectory() }));
    });
  }

  watch(folder: string, onChange: (name: string) => void): (() => void) | undefined {
    if (!fs.existsSync(folder)) return undefined;
    try {
      const watcher = fs.watch(folder, { persistent: false }, (_, name) => onChange(name ?? ''));
      watcher.on('error', () => watcher.close());
      return () => watcher.close();
    } catch {
      // The system's watches are used up.
      return undefined;
    }
  }

  /**
   * A link never replaces a file, but Java's rename does: it writes `.<name>.<uuid>.tmp`, tests that the name is free
   * and renames. Removing such files after our link makes any Java writer that is past its test lose the race.
   */
  createIfAbsent(path: string, bytes: Uint8Array): Promise<Creation> {
    return attempt<Creation>('create', path, {}, async () => {
      const linked = await withTemporary(path, bytes, true, (temporary) =>
        // The temporary file is gone if the winner has removed it.
        attempt('create', path, { EEXIST: false, ENOENT: false }, () => {
          fs.linkSync(temporary, path);
          return true;
        }),
      );
      if (!linked) return 'taken';
      await allDone([removeTemporaries(path), syncPath(dirname(path))]);
      return (await this.read(path))?.equals(bytes) ? 'created' : 'unknown';
    });
  }

  replace(path: string, bytes: Uint8Array, { hint = false } = {}): Promise<void> {
    return attempt('write', path, {}, async () => {
      await withTemporary(path, bytes, !hint, (temporary) => fs.promises.rename(temporary, path));
      if (!hint) await syncPath(dirname(path));
    });
  }

  write(files: readonly NewFile[]): Promise<void> {
    return placeAll(files, ({ path, bytes }) => fs.writeFileSync(path, bytes, { flag: 'wx' }));
  }

  makeFolder(path: string): Promise<void> {
    return attempt('make the folder', path, {}, async () => void (await allDone(makeFolders(path).map(syncPath))));
  }

  move(from: string, to: string): Promise<void> {
    return attempt('move', `${from} to ${to}`, {}, async () => {
      if (fs.existsSync(to)) throw new LochanError('conflict', `cannot move ${from}: ${to} already exists`);
      const changed = new Set([...makeFolders(dirname(to)), dirname(to), dirname(from)]);
      fs.renameSync(from, to);
      await allDone([...changed].map(syncPath));
    });
  }

  delete(path: string): Promise<boolean> {
    return attempt('delete', path, { ENOENT: false }, () => fs.promises.unlink(path).then(() => true));
  }

  deleteTree(path: string): Promise<void> {
    return attempt('delete', path, {}, () => fs.promises.rm(path, { recursive: true, force: true }));
  }

  localCopy(path: string): LocalCopy {
    return { path };
  }

  stagingFolder(tablePath: string): Promise<string> {
    return attempt('write in', tablePath, {}, () => fs.mkdtempSync(`${tablePath}/.staging-`));
  }

  adopt(files: readonly FinishedFile[]): Promise<void> {
    return placeAll(files, ({ localFile, path }) => fs.renameSync(localFile, path));
  }
}

/** Runs an operation. The system errors in `outcomes` are answers, and the others are failures. */
async function attempt<T>(
  verb: string,
  path: string,
  outcomes: Readonly<Record<string, T>>,
  operation: () => T | Promise<T>,
): Promise<T> {
  try {
    return await operation();
  } catch (error) {
    if (error instanceof LochanError) throw error;
    const { code = '' } = error as NodeJS.ErrnoException;
    if (Object.hasOwn(outcomes, code)) return outcomes[code]!;
    const reason = messageOf(error).replace(/, \w+( '.*)?$/s, '');
    throw new LochanError(code === 'ENAMETOOLONG' ? 'invalid' : 'unavailable', `cannot ${verb} ${path}: ${reason}`, {
      cause: error,
    });
  }
}

function syncPath(path: string): Promise<void> {
  return syncs(async () => {
    // Windows syncs only files that are open for writing, and no folders, whose entries its file system journals.
    const onWindows = process.platform === 'win32';
    if (onWindows && fs.statSync(path).isDirectory()) return;
    const descriptor = fs.openSync(path, onWindows ? 'r+' : 'r');
    await fsync(descriptor).finally(() => fs.closeSync(descriptor));
  });
}

/** Makes a folder and its missing parents, and returns the folders that gained an entry. */
function makeFolders(folder: string): string[] {
  const first = fs.existsSync(folder) ? undefined : fs.mkdirSync(folder, { recursive: true });
  const changed: string[] = [];
  for (let made = folder; first !== undefined && made.length >= first.length; made = dirname(made)) {
    changed.push(dirname(made));
  }
  return changed;
}

/** Puts new files in place, then syncs them and their folders all at once. */
async function placeAll<File extends { readonly path: string }>(
  files: readonly File[],
  place: (file: File) => void,
): Promise<void> {
  const unsynced = new Set<string>();
  for (const file of files) {
    await attempt('write', file.path, {}, () => {
      const folder = dirname(file.path);
      if (!unsynced.has(folder)) for (const changed of [...makeFolders(folder), folder]) unsynced.add(changed);
      place(file);
      unsynced.add(file.path);
    });
  }
  await allDone([...unsynced].map((path) => attempt('sync', path, {}, () => syncPath(path))));
}

/** Java parses every name that starts with `snapshot-`, so temporary names start with a dot, as its own do. */
async function withTemporary<T>(
  path: string,
  bytes: Uint8Array,
  durable: boolean,
  publish: (temporary: string) => T | Promise<T>,
): Promise<T> {
  const folder = dirname(path);
  const changed = makeFolders(folder);
  const temporary = `${folder}/.${basename(path).slice(0, 32)}.${randomUUID()}.tmp`;
  const descriptor = fs.openSync(temporary, 'wx');
  try {
    fs.writeFileSync(descriptor, bytes);
    await allDone([...(durable ? [fsync(descriptor)] : []), ...changed.map(syncPath)]);
    return await publish(temporary);
  } finally {
    fs.closeSync(descriptor);
    fs.rmSync(temporary, { force: true });
  }
}

async function removeTemporaries(path: string): Promise<void> {
  const [folder, prefix] = [dirname(path), `.${basename(path)}.`];
  for (const name of await temporaryFiles(folder)) {
    if (name.startsWith(prefix)) fs.rmSync(`${folder}/${name}`, { force: true });
  }
}
