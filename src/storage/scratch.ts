// Private temporary folders, which go when their process does.
import { existsSync, mkdtempSync, readlinkSync, rmSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { isRunning } from './holder.ts';

const NAMESPACE = '/proc/self/ns/pid';

const folders = new Set<string>();
process.once('exit', () => folders.forEach(removeScratch));

/** Containers may share a temporary folder and not see each other's processes. */
function prefix(): string {
  const namespace = existsSync(NAMESPACE) ? readlinkSync(NAMESPACE) : '';
  return `lochan-${crc32(hostname() + namespace).toString(16)}-`;
}

export function makeScratch(): string {
  const folder = mkdtempSync(join(tmpdir(), `${prefix()}${process.pid}-`));
  folders.add(folder);
  return folder;
}

export function removeScratch(folder: string): void {
  folders.delete(folder);
  rmSync(folder, { recursive: true, force: true });
}

/** Removes the folders of processes that were killed. Those of other users stay. */
export async function sweepScratch(): Promise<void> {
  const own = prefix();
  const names = (await readdir(tmpdir())).filter((name) => name.startsWith(own));
  const abandoned = names.filter((name) => !isRunning(Number.parseInt(name.slice(own.length), 10)));
  await Promise.allSettled(abandoned.map((name) => rm(join(tmpdir(), name), { recursive: true, force: true })));
}
