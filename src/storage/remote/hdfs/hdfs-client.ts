import { posix } from 'node:path';
import type { Environment } from '../../../types/environment.ts';
import { LochanError, unsupported } from '../../../types/errors.ts';
import type { Options } from '../../../types/options.ts';
import type { ByteRange, Creation, FileStatus, FolderEntry } from '../../file-store.ts';
import { type Address, keyWithin, type Query } from '../address.ts';
import type { Receiver, RemoteClient, Renames } from '../client.ts';
import { bodyOf, jsonOf } from '../http/exchange.ts';
import { RangeReceiver } from '../http/range-receiver.ts';
import { BULK_BYTES } from '../http/service.ts';
import { findCluster } from './cluster.ts';
import { notWebHdfs, type Operation, type RemoteException, WebHdfs } from './web-hdfs.ts';

type Target = Pick<Operation, 'action' | 'key'>;

interface StatusJson {
  readonly pathSuffix: string;
  readonly type: 'FILE' | 'DIRECTORY' | 'SYMLINK';
  readonly length: number;
  readonly modificationTime: number;
}

interface ListingJson {
  readonly partialListing: { readonly FileStatuses: { readonly FileStatus: readonly StatusJson[] } };
  readonly remainingEntries: number;
}

type RenameOutcome = 'renamed' | 'taken' | 'missing';

const isAbsent = ({ name }: RemoteException): boolean =>
  name === 'FileNotFoundException' || name === 'ParentNotDirectoryException';
const isPastEnd = ({ message }: RemoteException): boolean => /^Offset=\d+ out of the range/.test(message);

export async function openHdfs(address: Address, options: Options, environment: Environment): Promise<RemoteClient> {
  return new HdfsClient(address.authority, new WebHdfs(await findCluster(address, options), environment), environment);
}

/** HDFS shows a file while it is being written, so whatever must appear whole is written aside and renamed. */
class HdfsClient implements RemoteClient {
  readonly #authority: string;
  readonly #hdfs: WebHdfs;
  readonly #environment: Environment;

  readonly moves: Renames = { kind: 'rename', rename: (from, to) => this.#move(from, to) };

  constructor(authority: string, hdfs: WebHdfs, environment: Environment) {
    this.#authority = authority;
    this.#hdfs = hdfs;
    this.#environment = environment;
  }

  async read(path: string): Promise<Buffer | undefined> {
    const query = { op: 'OPEN' };
    const { body, exception } = await this.#hdfs.run({
      ...this.#target('read', path),
      method: 'GET',
      query,
      accepts: isAbsent,
    });
    return exception ? undefined : body;
  }

  async streamRange(
    path: string,
    { offset, length }: ByteRange,
    receive: Receiver,
    signal?: AbortSignal,
  ): Promise<number | undefined> {
    const range = new RangeReceiver(length, receive);
    const { exception } = await this.#hdfs.run({
      ...this.#target('read', path),
      method: 'GET',
      query: { op: 'OPEN', offset: String(offset), length: String(Math.max(length, 1)) },
      accepts: (thrown) => isAbsent(thrown) || isPastEnd(thrown),
      isBulk: length > BULK_BYTES,
      receive: range.receive,
      signal,
    });
    return exception && isAbsent(exception) ? undefined : range.length;
  }

  async status(path: string): Promise<FileStatus | undefined> {
    const found = await this.#get<StatusJson>(this.#target('inspect', path), { op: 'GETFILESTATUS' }, 'FileStatus');
    return found && { size: found.length, modified: found.modificationTime, isFolder: found.type === 'DIRECTORY' };
  }

  async list(folder: string): Promise<FolderEntry[]> {
    const [target, entries] = [this.#target('list', folder), [] as FolderEntry[]];
    for (let after: Query = {}; ; after = { startAfter: entries.at(-1)!.name }) {
      const page = await this.#get<ListingJson>(target, { op: 'LISTSTATUS_BATCH', ...after }, 'DirectoryListing');
      // A file lists as itself, without a name.
      const statuses = page?.partialListing.FileStatuses.FileStatus.filter(({ pathSuffix }) => pathSuffix !== '') ?? [];
      for (const { pathSuffix, type } of statuses) entries.push({ name: pathSuffix, isFolder: type === 'DIRECTORY' });
      if (!page?.remainingEntries || statuses.length === 0) return entries;
    }
  }

  async createIfAbsent(path: string, bytes: Uint8Array): Promise<Creation> {
    const target = this.#target('create', path);
    let inDoubt = false;
    try {
      const outcome = await this.#publish(target, bytes, 'NONE', () => {
        inDoubt = true;
      });
      if (outcome === 'renamed') return 'created';
      if (!inDoubt && outcome === 'taken') return 'taken';
      if (!inDoubt) throw vanished(target);
      // Only our own rename takes the temporary file away and leaves its content here.
      return outcome === 'missing' && (await this.read(path))?.equals(bytes) ? 'created' : 'unknown';
    } catch (error) {
      if (inDoubt) return 'unknown';
      throw error;
    }
  }

  async replace(path: string, bytes: Uint8Array): Promise<void> {
    const target = this.#target('write', path);
    let inDoubt = false;
    const outcome = await this.#publish(target, bytes, 'OVERWRITE', () => {
      inDoubt = true;
    });
    if (outcome === 'taken')
      throw unsupported(`replacing ${path} through a gateway that cannot rename over a file`, {
        remedy: "connect to the name node's own WebHDFS",
      });
    if (outcome === 'missing' && !inDoubt) throw vanished(target);
  }

  async write(path: string, content: Uint8Array | string): Promise<void> {
    await this.#create(this.#target('write', path), content);
  }

  async makeFolder(path: string): Promise<void> {
    await this.#makeFolder(this.#target('make the folder', path));
  }

  async delete(path: string): Promise<void> {
    await this.#delete(this.#target('delete', path), false);
  }

  async deleteTree(folder: string): Promise<void> {
    await this.#delete(this.#target('delete', folder), true);
  }

  async #move(from: string, to: string): Promise<void> {
    const target = this.#target(`move ${from} to`, to);
    await this.#makeFolder({ ...target, key: posix.dirname(`/${target.key}`).slice(1) });
    let inDoubt = false;
    const outcome = await this.#rename(this.#target('move', from).key, target, 'NONE', () => {
      inDoubt = true;
    });
    if (outcome === 'renamed' || (outcome === 'missing' && inDoubt && (await this.status(to)))) return;
    if (outcome === 'taken') throw new LochanError('conflict', `cannot move ${from}: ${to} already exists`);
    throw new LochanError('unavailable', `cannot move ${from}: it does not exist`);
  }

  async #publish(
    target: Target,
    bytes: Uint8Array,
    mode: 'NONE' | 'OVERWRITE',
    onDoubt: () => void,
  ): Promise<RenameOutcome> {
    const { dir, base } = posix.parse(target.key);
    const temporary = {
      ...target,
      key: posix.join(dir, `.${[...base].slice(0, 32).join('')}.${this.#environment.uuid()}.tmp`),
    };
    await this.#create(temporary, bytes);
    const outcome = await this.#rename(temporary.key, target, mode, onDoubt);
    if (outcome === 'taken') await this.#delete(temporary, false).catch(() => {});
    return outcome;
  }

  async #rename(from: string, to: Target, mode: 'NONE' | 'OVERWRITE', onDoubt: () => void): Promise<RenameOutcome> {
    const { body, exception } = await this.#hdfs.run({
      action: to.action,
      method: 'PUT',
      key: from,
      // Without an option, a rename onto a folder moves into it.
      query: { op: 'RENAME', destination: `/${to.key}`, renameoptions: mode },
      accepts: ({ name }) => name === 'FileNotFoundException' || name === 'FileAlreadyExistsException',
      onDoubt,
    });
    if (exception) return isAbsent(exception) ? 'missing' : 'taken';
    // HttpFS passes over the option, and says only whether it renamed.
    return jsonOf<{ boolean: boolean }>(body).boolean === false ? 'taken' : 'renamed';
  }

  /** It overwrites, as an earlier try may have left a part. */
  async #create(target: Target, content: Uint8Array | string): Promise<void> {
    const [body, query] = [await bodyOf(content), { op: 'CREATE', overwrite: 'true' }];
    await this.#hdfs.run({ ...target, method: 'PUT', query, body, isBulk: body.length > BULK_BYTES });
  }

  async #makeFolder(target: Target): Promise<void> {
    const { body } = await this.#hdfs.run({ ...target, method: 'PUT', query: { op: 'MKDIRS' } });
    if (!jsonOf<{ boolean: boolean }>(body).boolean) throw notWebHdfs(target);
  }

  async #delete(target: Target, recursive: boolean): Promise<void> {
    await this.#hdfs.run({
      ...target,
      method: 'DELETE',
      query: { op: 'DELETE', recursive: String(recursive) },
      accepts: isAbsent,
    });
  }

  async #get<Shape>(target: Target, query: Operation['query'], member: string): Promise<Shape | undefined> {
    const { body, exception } = await this.#hdfs.run({ ...target, method: 'GET', query, accepts: isAbsent });
    if (exception) return undefined;
    const found = jsonOf<Record<string, Shape>>(body)[member];
    if (found === undefined) throw notWebHdfs(target);
    return found;
  }

  #target(verb: string, path: string): Target {
    return { action: `${verb} ${path}`, key: keyWithin(this.#authority, path) };
  }
}

function vanished({ action }: Target): LochanError {
  return new LochanError('conflict', `cannot ${action}: its folder was removed or renamed meanwhile`);
}
