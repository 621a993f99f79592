// A job works on its state in a local folder. Where the checkpoints are remote, so is a copy of that folder, which is
// brought up to date before each checkpoint. Another machine can then resume the job.

import { mkdir, open, readdir, readFile, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { FileStore } from '../storage/file-store.ts';
import { overlapped } from '../storage/read-ahead.ts';
import { type RemoteClient, readRange } from '../storage/remote/client.ts';
import { allDone } from '../types/all-done.ts';

const PIECE_BYTES = 4 * 2 ** 20;

export class StateMirror {
  /** By relative path, the version of each file that the remote folder has. */
  private mirrored = new Map<string, string>();

  constructor(
    private readonly store: FileStore,
    private readonly client: RemoteClient,
    private readonly remote: string,
    readonly local: string,
  ) {}

  async restore(): Promise<void> {
    await mkdir(this.local);
    await this.download('');
    this.mirrored = await this.versions();
  }

  /** Deletes only after `save`, since until then the last checkpoint may name the files. */
  async around(save: () => Promise<void>): Promise<void> {
    const versions = await this.versions();
    const changed = [...versions.keys()].filter((name) => versions.get(name) !== this.mirrored.get(name));
    await allDone(changed.map((name) => this.upload(name)));
    const gone = [...this.mirrored.keys()].filter((name) => !versions.has(name));
    await save();
    this.mirrored = versions;
    await allDone(gone.map((name) => this.store.delete(`${this.remote}/${name}`)));
  }

  /** A file that changes is this run's own, keeps what the last checkpoint needs of it, and is small. */
  private async upload(name: string): Promise<void> {
    const [from, to] = [join(this.local, name), `${this.remote}/${name}`];
    if (!this.mirrored.has(name)) return this.client.write(to, from);
    await this.client.replace(to, await readFile(from));
  }

  private async download(folder: string): Promise<void> {
    await overlapped(this.store, await this.store.list(`${this.remote}${folder}`), async ({ name, isFolder }) => {
      if (name === '..' || name === '.') return;
      await (isFolder ? this.download(`${folder}/${name}`) : this.downloadFile(`${folder}/${name}`));
    });
  }

  private async downloadFile(name: string): Promise<void> {
    const path = join(this.local, name);
    await mkdir(dirname(path), { recursive: true });
    const file = await open(path, 'w');
    try {
      for (let offset = 0; ; offset += PIECE_BYTES) {
        const piece = await readRange(this.client, `${this.remote}${name}`, { offset, length: PIECE_BYTES });
        // The job's last run may still have been deleting what no checkpoint names.
        if (!piece) return await rm(path);
        await file.writeFile(piece);
        if (piece.length < PIECE_BYTES) return;
      }
    } finally {
      await file.close();
    }
  }

  private async versions(): Promise<Map<string, string>> {
    const versions = new Map<string, string>();
    for (const name of await readdir(this.local, { recursive: true })) {
      const status = await stat(join(this.local, name), { bigint: true }).catch(() => undefined);
      if (status?.isFile()) versions.set(name.replaceAll('\\', '/'), `${status.size} ${status.mtimeNs}`);
    }
    return versions;
  }
}
