// Finds other writers' temporary files without listing a long history at every commit. Linux reports the changes to
// a local folder in order, so once a marker of ours is reported, every file made before it has been.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { LRUCache } from 'lru-cache';

/** Smaller folders are cheaper to list. */
const LARGE_FOLDER = 512;
/** ext4, XFS, Btrfs, ZFS, tmpfs and overlayfs. On a network file system, other machines' changes go unreported. */
const LOCAL_FILE_SYSTEMS = new Set([0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0x01021994, 0x794c7630]);
/** The kernel drops reports when 16,384 are waiting, so a burst of this many casts doubt on all watches. */
const BURST = 4096;
const MOST_NAMES = 4096;
const MARKER_PATIENCE_MILLIS = 100;

const isTemporary = (name: string): boolean => name.startsWith('.') && name.endsWith('.tmp');

const watches = new LRUCache<string, Watch>({ max: 1024, dispose: (watch) => watch.close() });
let burst = 0;

class Watch {
  /** Every temporary file that is there, and some that were. */
  readonly names = new Set<string>();
  private readonly markers = new Map<string, (reported: boolean) => void>();
  private readonly watcher: fs.FSWatcher;
  private isComplete = false;

  constructor(private readonly folder: string) {
    this.watcher = fs.watch(folder, { persistent: false }, (_, name) => this.note(name ?? ''));
    this.watcher.on('error', () => watches.delete(folder));
  }

  /** Takes the result of a listing that began after the watch did. */
  complete(listed: readonly string[]): void {
    for (const name of listed) this.names.add(name);
    this.isComplete = true;
  }

  /** Waits for the reports of all that has happened so far. False if they cannot be relied on. */
  async catchUp(): Promise<boolean> {
    if (!this.isComplete) return false;
    const marker = `.marker.${randomUUID()}.tmp`;
    fs.writeFileSync(`${this.folder}/${marker}`, '');
    fs.rmSync(`${this.folder}/${marker}`, { force: true });
    const report = new Promise<boolean>((settle) => this.markers.set(marker, settle));
    // Nothing comes if the folder has been replaced.
    const timer = setTimeout(this.markers.get(marker)!, MARKER_PATIENCE_MILLIS, false);
    const reported = await report;
    clearTimeout(timer);
    this.markers.delete(marker);
    return reported && watches.peek(this.folder) === this;
  }

  close(): void {
    this.watcher.close();
    for (const settle of this.markers.values()) settle(false);
  }

  private note(name: string): void {
    if (burst++ === 0) setImmediate(endBurst);
    if (isTemporary(name)) this.names.add(name);
    if (burst === BURST) watches.clear();
    if (this.names.size > MOST_NAMES) watches.delete(this.folder);
    this.markers.get(name)?.(true);
  }
}

function endBurst(): void {
  burst = 0;
}

/** The names of all files `.*.tmp` in the folder, and perhaps of some that are gone. */
export async function temporaryFiles(folder: string): Promise<string[]> {
  const watch = watches.get(folder);
  if (await watch?.catchUp()) return [...watch!.names];
  watches.delete(folder);
  const names = await fs.promises.readdir(folder);
  const fresh = names.length >= LARGE_FOLDER ? startWatch(folder) : undefined;
  if (!fresh) return names.filter(isTemporary);
  watches.set(folder, fresh);
  fresh.complete((await fs.promises.readdir(folder)).filter(isTemporary));
  return [...fresh.names];
}

function startWatch(folder: string): Watch | undefined {
  if (process.platform !== 'linux' || !LOCAL_FILE_SYSTEMS.has(fs.statfsSync(folder).type)) return undefined;
  try {
    return new Watch(folder);
  } catch {
    // The system's limit on watches is reached.
    return undefined;
  }
}
