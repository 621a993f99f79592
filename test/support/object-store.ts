// An object store in memory, for tests that stop a process at each of its requests in turn.
import { readFileSync } from 'node:fs';
import { RemoteStore } from '../../src/storage/remote/remote-store.ts';
import { LochanError } from '../../src/types/errors.ts';

export const BUCKET = 's3://bucket';

export class Objects {
  files = new Map();
  private clock = 0;

  copy() {
    return Object.assign(new Objects(), { files: new Map(this.files), clock: this.clock });
  }

  /** One process's view. `before(method, path)` runs ahead of each request, and may wait or throw. */
  store(before = (_method, _path) => undefined, cache = undefined) {
    const put = (path, bytes) =>
      void this.files.set(path, { bytes: Buffer.from(bytes), modified: Date.now() + ++this.clock });
    const under = (folder) => [...this.files.keys()].filter((path) => path.startsWith(`${folder}/`));
    const status = (path) => {
      const file = this.files.get(path);
      return file && { size: file.bytes.length, modified: file.modified, isFolder: false };
    };
    const watched = (methods) =>
      Object.fromEntries(
        Object.entries(methods).map(([name, method]) => [
          name,
          async (...args) => {
            await before(name, args[0], ...args.slice(1));
            return method(...args);
          },
        ]),
      );
    const client = watched({
      read: (path) => this.files.get(path)?.bytes,
      streamRange: (path, { offset, length }, receive) => {
        const bytes = this.files.get(path)?.bytes.subarray(offset, offset + length);
        if (bytes) receive(bytes, 0);
        return bytes?.length;
      },
      status,
      list: (folder) => {
        const steps = under(folder).map((path) => path.slice(folder.length + 1).split('/'));
        return [
          ...new Map(steps.map(([name, ...rest]) => [name, { name, isFolder: rest.length > 0 }])).values(),
        ].filter(({ name }) => name !== '');
      },
      createIfAbsent: (path, bytes) => (this.files.has(path) ? 'taken' : (put(path, bytes) ?? 'created')),
      replace: put,
      write: (path, content) => put(path, typeof content === 'string' ? readFileSync(content) : content),
      makeFolder: (path) => put(`${path}/`, ''),
      delete: (path) => void this.files.delete(path),
      deleteTree: (folder) => under(folder).forEach((path) => void this.files.delete(path)),
    });
    const moves = watched({
      listTree: (folder, limit) =>
        under(folder)
          .filter((path) => !path.endsWith('/'))
          .map((path) => ({ ...status(path), name: path.slice(folder.length + 1) }))
          .slice(0, limit),
      hasFolder: (folder) => under(folder).length > 0,
      copy: (from, to) => {
        if (!this.files.has(from)) throw new LochanError('unavailable', `${from} does not exist`);
        put(to, this.files.get(from).bytes);
      },
    });
    return new RemoteStore({ ...client, moves: { ...moves, kind: 'copy' } }, BUCKET, cache);
  }
}
