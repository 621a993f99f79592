// The simulated disk. Metadata is held in memory; the bytes of data files lie in a real folder, for the engine to read.
import { mkdtempSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { LochanError } from '../../src/types/errors.ts';

export class Disk {
  /** By path: `{ bytes }` or `{ local }`, with `modified`. */
  files = new Map();
  folders = new Set();
  /** How to undo what a power cut may lose, oldest first. Any synced write makes the deletes before it last. */
  unsyncedDeletes = [];
  unsyncedHints = new Set();
  /** Hears of each file that `createIfAbsent` makes. */
  onCreate = (_path, _bytes) => undefined;

  constructor(realFolder, clock) {
    this.realFolder = realFolder;
    this.clock = clock;
  }

  read(path) {
    const file = this.files.get(path);
    return file && (file.bytes ?? readFileSync(file.local));
  }

  status(path) {
    const file = this.files.get(path);
    if (file) return { size: file.bytes?.length ?? file.size, modified: file.modified, isFolder: false };
    return this.folders.has(path) ? { size: 0, modified: this.clock(), isFolder: true } : undefined;
  }

  list(folder) {
    const within = (paths, isFolder) =>
      [...paths].flatMap((path) => (dirname(path) === folder ? { name: path.slice(folder.length + 1), isFolder } : []));
    return [...within(this.files.keys(), false), ...within(this.folders, true)];
  }

  createIfAbsent(path, bytes) {
    if (this.files.has(path)) return 'taken';
    this.put(path, { bytes: Buffer.from(bytes) });
    this.onCreate(path, bytes);
    return 'created';
  }

  replace(path, bytes, { hint = false } = {}) {
    this.put(path, { bytes: Buffer.from(bytes) }, !hint);
    if (hint) this.unsyncedHints.add(path);
  }

  write(files) {
    for (const { path, bytes } of files) this.put(path, { bytes: Buffer.from(bytes) });
  }

  makeFolder(path) {
    for (let folder = path; folder !== '/' && !this.folders.has(folder); folder = dirname(folder))
      this.folders.add(folder);
  }

  move(from, to) {
    if (this.status(to)) throw new LochanError('conflict', `cannot move ${from}: ${to} already exists`);
    if (!this.status(from)) throw new LochanError('unavailable', `cannot move ${from}: ENOENT`);
    const moved = (path) => (isWithin(path, from) ? to + path.slice(from.length) : path);
    this.files = new Map([...this.files].map(([path, file]) => [moved(path), file]));
    this.folders = new Set([...this.folders].map(moved));
    this.makeFolder(dirname(to));
    this.unsyncedDeletes = [];
  }

  delete(path) {
    const file = this.files.get(path);
    if (!file) return false;
    this.files.delete(path);
    if (file.local) renameSync(file.local, `${file.local}.deleted`);
    this.unsyncedDeletes.push(() => {
      if (file.local) renameSync(`${file.local}.deleted`, file.local);
      if (!this.files.has(path)) this.files.set(path, file);
    });
    return true;
  }

  deleteTree(root) {
    for (const path of [...this.files.keys()]) if (isWithin(path, root)) this.delete(path);
    for (const path of this.folders) if (isWithin(path, root)) this.folders.delete(path);
  }

  stagingFolder() {
    return mkdtempSync(`${this.realFolder}/staging-`);
  }

  adopt(files) {
    for (const { localFile, path } of files) {
      const local = this.realPath(path);
      renameSync(localFile, local);
      this.put(path, { local, size: statSync(local).size });
    }
  }

  /** Undoes the last few deletes, as a journal keeps them in order, and empties some of the hints. */
  cutPower(random) {
    for (const undo of this.unsyncedDeletes.splice(random.below(this.unsyncedDeletes.length + 1)).reverse()) undo();
    for (const path of this.unsyncedHints) {
      const file = this.files.get(path);
      if (file && random.chance(0.5)) this.files.set(path, { ...file, bytes: Buffer.alloc(0) });
    }
    this.unsyncedDeletes = [];
    this.unsyncedHints.clear();
  }

  close() {
    rmSync(this.realFolder, { recursive: true });
  }

  /** Data files have unique names, so one that has moved is still found. */
  realPath(path) {
    return `${this.realFolder}/${path.slice(path.lastIndexOf('/') + 1)}`;
  }

  put(path, content, synced = true) {
    this.makeFolder(dirname(path));
    this.files.set(path, { ...content, modified: this.clock() });
    if (synced) this.unsyncedDeletes = [];
  }
}

const isWithin = (path, root) => path === root || path.startsWith(`${root}/`);
