import type { ByteRange, Creation, FileStatus, FolderEntry } from '../file-store.ts';

/** Takes bytes as they arrive, with their place in what was asked for. A second try gives the same places again. */
export type Receiver = (bytes: Buffer, at: number) => void;

export interface ListedFile {
  /** Relative to the folder that was listed. */
  readonly name: string;
  readonly size: number;
  readonly modified: number;
}

/**
 * One remote service's requests. Paths are whole locations such as `s3://bucket/a/b`, never percent-encoded. A method
 * pages, retries passing faults and limits its own concurrency; where it can it makes a single request. Failures are
 * `LochanError`s that name the cause and the path, and hold no secret.
 */
export interface RemoteClient {
  /** Undefined if there is no such file. */
  read(path: string): Promise<Buffer | undefined>;
  /** Gives the number of bytes, which is less than was asked for only at the end of the file. */
  streamRange(path: string, range: ByteRange, receive: Receiver, signal?: AbortSignal): Promise<number | undefined>;
  /** Of a file; also of a folder, if the service has folders. */
  status(path: string): Promise<FileStatus | undefined>;
  /** What lies directly in the folder, without its own marker. */
  list(folder: string): Promise<FolderEntry[]>;

  /**
   * `taken` only if the file is certainly another's, so never after a try whose reply was lost. It refuses a service
   * that ignores the condition.
   */
  createIfAbsent(path: string, bytes: Uint8Array): Promise<Creation>;
  /** Readers see the old content or the new. */
  replace(path: string, bytes: Uint8Array): Promise<void>;
  /** Writes under a fresh name that nothing refers to yet. A string is a local file, which is streamed. */
  write(path: string, content: Uint8Array | string): Promise<void>;
  /** Makes a folder that shows in listings while it is empty. */
  makeFolder(path: string): Promise<void>;
  /** It is no failure if the file is gone. */
  delete(path: string): Promise<void>;
  deleteTree(folder: string): Promise<void>;

  /** How things change their place: by an atomic rename, or else by copies. */
  readonly moves: Renames | Copies;
}

export interface Renames {
  readonly kind: 'rename';
  /** Of a file or folder, to a path that is free. It makes the missing parents. */
  rename(from: string, to: string): Promise<void>;
}

export interface Copies {
  readonly kind: 'copy';
  /** Every file at any depth, without folder markers. With `limit`, at most that many. */
  listTree(folder: string, limit?: number): Promise<ListedFile[]>;
  /** True also of an empty one that has a marker. */
  hasFolder(path: string): Promise<boolean>;
  /** Within the service, of any size. */
  copy(from: string, to: string, size: number): Promise<void>;
  /** Makes a file of a part of another, within the service. */
  copyRange(from: string, to: string, range: ByteRange): Promise<void>;
  /** A URL by which anyone may read the file for that long. It is a secret. */
  presign(path: string, seconds: number): Promise<string>;
}

export async function readRange(
  client: RemoteClient,
  path: string,
  range: ByteRange,
  signal?: AbortSignal,
): Promise<Buffer | undefined> {
  const whole = Buffer.allocUnsafe(range.length);
  const length = await client.streamRange(path, range, (bytes, at) => bytes.copy(whole, at), signal);
  return length === undefined ? undefined : whole.subarray(0, length);
}
