import { createHash } from 'node:crypto';
import { allDone } from '../../../types/all-done.ts';
import type { Environment } from '../../../types/environment.ts';
import type { ByteRange, Creation, FileStatus, FolderEntry } from '../../file-store.ts';
import { keyWithin } from '../address.ts';
import type { Copies, ListedFile, Receiver, RemoteClient } from '../client.ts';
import { bodyOf } from '../http/exchange.ts';
import { RangeReceiver } from '../http/range-receiver.ts';
import { BULK_BYTES } from '../http/service.ts';
import { childrenOf, element, parseDocument, textOf } from '../xml.ts';
import type { Bucket, ObjectReply, ObjectRequest } from './bucket.ts';
import { ConditionalCreator } from './creation.ts';
import { listPages } from './listing.ts';
import type { Refusal } from './refusal.ts';
import { copyObject, copyRange, type Target, upload } from './uploads.ts';

const MAX_BATCH = 1000;

const isAbsent = ({ code }: Refusal): boolean => code === 'NoSuchKey';
const isMarker = (name: string): boolean => name === '' || name.endsWith('/');

/** Files and folders on an object store. A folder is a prefix, and an empty one has a marker, as in Hadoop. */
export class ObjectClient implements RemoteClient {
  readonly #bucket: Bucket;
  readonly #creator: ConditionalCreator;

  readonly moves: Copies = {
    kind: 'copy',
    listTree: (folder, limit) => this.#listTree(folder, limit),
    hasFolder: (path) => this.#hasFolder(path),
    copy: async (from, to, size) =>
      copyObject(this.#bucket, this.#file(`copy ${from} to`, to), this.#file('copy', from).key, size),
    copyRange: async (from, to, range) =>
      copyRange(this.#bucket, this.#file(`copy a part of ${from} to`, to), this.#file('copy', from).key, range),
    presign: async (path, seconds) => this.#bucket.presign(this.#file('sign', path).key, seconds),
  };

  constructor(bucket: Bucket, environment: Environment) {
    this.#bucket = bucket;
    this.#creator = new ConditionalCreator(bucket, environment);
  }

  async read(path: string): Promise<Buffer | undefined> {
    const target = this.#file('read', path);
    if (target.key === '') return undefined;
    const { refused, headers, body } = await this.#bucket.send({ ...target, method: 'GET', accepts: isAbsent });
    // SeaweedFS serves a folder as an empty file with an empty tag.
    return refused || (body.length === 0 && headers.etag === '""') ? undefined : body;
  }

  async streamRange(
    path: string,
    { offset, length }: ByteRange,
    receive: Receiver,
    signal?: AbortSignal,
  ): Promise<number | undefined> {
    // A store may pass over the range, and send the whole object.
    const range = new RangeReceiver(length, receive, (status) => (status === 206 ? 0 : offset));
    const target = { ...this.#file('read', path), receive: range.receive, signal };
    const { status } = await this.#getRange(target, offset, Math.max(length, 1));
    return status === 404 ? undefined : range.length;
  }

  async status(path: string): Promise<FileStatus | undefined> {
    const target = this.#file('inspect', path);
    if (target.key === '') return undefined;
    const head = (accepts: (refusal: Refusal) => boolean): Promise<ObjectReply> =>
      this.#bucket.send({ ...target, method: 'HEAD', accepts });
    let reply = await head((refusal) => refusal.reply.status < 405);
    if (reply.refused) {
      if (reply.status === 404 && this.#bucket.isKnownToExist) return undefined;
      // The reply to a HEAD has no body to say what is wrong.
      if ((await this.#getRange(target, 0, 1)).status === 404) return undefined;
      reply = await head((refusal) => refusal.reply.status === 404);
    }
    const { refused, headers } = reply;
    const modified = Date.parse(headers['last-modified'] ?? '');
    return refused ? undefined : { size: Number(headers['content-length']), modified, isFolder: false };
  }

  async list(folder: string): Promise<FolderEntry[]> {
    const entries: FolderEntry[] = [];
    for await (const page of listPages(this.#bucket, { ...this.#folder('list', folder), deep: false })) {
      for (const { name } of page.objects) if (!isMarker(name)) entries.push({ name, isFolder: false });
      for (const name of page.folders) if (name !== '') entries.push({ name, isFolder: true });
    }
    return entries;
  }

  async createIfAbsent(path: string, bytes: Uint8Array): Promise<Creation> {
    return this.#creator.create(this.#file('create', path), bytes);
  }

  async replace(path: string, bytes: Uint8Array): Promise<void> {
    await upload(this.#bucket, this.#file('write', path), bytes);
  }

  async write(path: string, content: Uint8Array | string): Promise<void> {
    const [target, body] = [this.#file('write', path), await bodyOf(content)];
    this.#creator.prepare(target);
    await upload(this.#bucket, target, body);
  }

  async makeFolder(path: string): Promise<void> {
    const { action, prefix } = this.#folder('make the folder', path);
    // Some stores make a bucket for whoever writes to it, so a misspelt name would pass.
    if (!this.#bucket.isKnownToExist) await this.#listTree(path, 1);
    if (prefix !== '') await upload(this.#bucket, { action, key: prefix }, Buffer.alloc(0));
  }

  async delete(path: string): Promise<void> {
    await this.#delete(this.#file('delete', path));
  }

  async deleteTree(folder: string): Promise<void> {
    const { action, prefix } = this.#folder('delete', folder);
    for await (const { objects } of listPages(this.#bucket, { action, prefix, deep: true })) {
      await this.#deleteAll(
        action,
        objects.map(({ name }) => prefix + name),
      );
    }
    await this.#deleteEmptyFolders(action, prefix);
  }

  /** Some stores, SeaweedFS among them, have real folders, which outlast their files and show in no deep listing. */
  async #deleteEmptyFolders(action: string, prefix: string): Promise<void> {
    for await (const { folders } of listPages(this.#bucket, { action, prefix, deep: false })) {
      await allDone(folders.map((name) => this.#deleteEmptyFolders(action, `${prefix}${name}/`)));
    }
    if (prefix !== '') await this.#delete({ action, key: prefix });
  }

  async #listTree(folder: string, limit = Number.POSITIVE_INFINITY): Promise<ListedFile[]> {
    const files: ListedFile[] = [];
    // Markers take up places on a page.
    const listing = { ...this.#folder('list', folder), deep: true, pageSize: limit + 16 };
    for await (const { objects } of listPages(this.#bucket, listing)) {
      files.push(...objects.filter(({ name }) => !isMarker(name)));
      if (files.length >= limit) return files.slice(0, limit);
    }
    return files;
  }

  /** Its parent is asked, since some stores list nothing within an empty folder. */
  async #hasFolder(path: string): Promise<boolean> {
    const { action, key } = this.#file('inspect', path);
    for await (const { folders } of listPages(this.#bucket, { action, prefix: key, deep: false })) {
      if (key === '' || folders.includes('')) return true;
    }
    return false;
  }

  #getRange(target: Omit<ObjectRequest, 'method'>, offset: number, length: number): Promise<ObjectReply> {
    return this.#bucket.send({
      ...target,
      method: 'GET',
      headers: { range: `bytes=${offset}-${offset + length - 1}` },
      accepts: (refusal) => isAbsent(refusal) || refusal.reply.status === 416,
      isBulk: length > BULK_BYTES,
    });
  }

  async #delete(target: Target): Promise<void> {
    await this.#bucket.send({ ...target, method: 'DELETE', accepts: isAbsent });
  }

  /** A batch succeeds even if some of its keys fail. Those go singly, with retries, as do keys that XML cannot hold. */
  async #deleteAll(action: string, keys: readonly string[]): Promise<void> {
    const isPlain = (key: string): boolean => !/[\p{Cc}\ufffe\uffff]/u.test(key);
    const singles = keys.filter((key) => !isPlain(key));
    const batched = keys.filter(isPlain);
    for (let start = 0; start < batched.length; start += MAX_BATCH) {
      const objects = batched.slice(start, start + MAX_BATCH).map((key) => element('Object', [element('Key', key)]));
      const body = Buffer.from(element('Delete', [element('Quiet', 'true'), ...objects]));
      const headers = {
        'content-type': 'application/xml',
        'content-md5': createHash('md5').update(body).digest('base64'),
      };
      const reply = await this.#bucket.send({ action, method: 'POST', key: '', query: { delete: '' }, headers, body });
      // In quiet mode OSS sends no document at all.
      const result = parseDocument(reply.body);
      const failed = new Set(childrenOf(result, 'Error').map((error) => textOf(error, 'Key')));
      singles.push(
        ...batched.slice(start, start + MAX_BATCH).filter((key) => result?.name === 'Error' || failed.has(key)),
      );
    }
    await allDone(singles.map((key) => this.#delete({ action, key })));
  }

  #file(verb: string, path: string): Target {
    return { action: `${verb} ${path}`, key: keyWithin(this.#bucket.dialect.authority, path) };
  }

  #folder(verb: string, path: string): { readonly action: string; readonly prefix: string } {
    const { action, key } = this.#file(verb, path);
    return { action, prefix: key === '' ? '' : `${key}/` };
  }
}
