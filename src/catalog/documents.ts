import { chmod, mkdir } from 'node:fs/promises';
import { JsonObject } from '../format/json.ts';
import { requireKnownVersion } from '../format/own-version.ts';
import type { FileStore } from '../storage/file-store.ts';
import { requireSafeName } from '../storage/names.ts';
import { corrupt, LochanError, messageOf } from '../types/errors.ts';

/** Small values under names. */
export interface Documents<T> {
  names(): Promise<string[]>;
  find(name: string): Promise<T | undefined>;
  /** False if the name is taken. */
  create(name: string, value: T): Promise<boolean>;
  replace(name: string, value: T): Promise<void>;
  /** False if there was none. */
  delete(name: string): Promise<boolean>;
}

export class MemoryDocuments<T> implements Documents<T> {
  private readonly values = new Map<string, T>();

  async names(): Promise<string[]> {
    return [...this.values.keys()];
  }

  async find(name: string): Promise<T | undefined> {
    return this.values.get(name);
  }

  async create(name: string, value: T): Promise<boolean> {
    if (this.values.has(name)) return false;
    this.values.set(name, value);
    return true;
  }

  async replace(name: string, value: T): Promise<void> {
    this.values.set(name, value);
  }

  async delete(name: string): Promise<boolean> {
    return this.values.delete(name);
  }
}

export interface DocumentKind {
  /** What messages call one. */
  readonly noun: string;
  /** The parsed file as an object. Throws unless it has the right shape. */
  check(value: unknown): object;
}

/** A kind whose documents are objects. `read` asks for each member, so that a wrong one throws. */
export function objectKind(noun: string, read: (json: JsonObject) => unknown): DocumentKind {
  return {
    noun,
    check(value) {
      read(new JsonObject(value, noun));
      return value as object;
    },
  };
}

const SUFFIX = '.json';
/** A file without a version has this one's shape. */
const VERSION = 1;

/** One JSON file for each name, so that processes which change different names never meet. */
export class FileDocuments<T extends object> implements Documents<T> {
  constructor(
    private readonly store: FileStore,
    protected readonly folder: string,
    private readonly kind: DocumentKind,
  ) {}

  async names(): Promise<string[]> {
    const entries = await this.store.list(this.folder);
    return entries.flatMap(({ name }) =>
      name.endsWith(SUFFIX) && !name.startsWith('.') ? name.slice(0, -SUFFIX.length) : [],
    );
  }

  async find(name: string): Promise<T | undefined> {
    const bytes = await this.store.read(this.path(name));
    if (!bytes) return undefined;
    try {
      const text = bytes.toString();
      requireKnownVersion(versionOf(JSON.parse(text)), VERSION, this.path(name));
      const { version: _, ...value } = this.kind.check(JSON.parse(text, refuseNull)) as T & { version?: number };
      return value as T;
    } catch (error) {
      if (error instanceof LochanError) throw error;
      // The parser's message would quote the file, which may hold a secret.
      throw corrupt(`${this.path(name)} is damaged; delete it and create the ${this.kind.noun} again`);
    }
  }

  create(name: string, value: T): Promise<boolean> {
    return this.write(
      this.path(name),
      async (path) => (await this.store.createIfAbsent(path, encode(value))) === 'created',
    );
  }

  replace(name: string, value: T): Promise<void> {
    return this.write(this.path(name), (path) => this.store.replace(path, encode(value)));
  }

  async delete(name: string): Promise<boolean> {
    return (await this.store.status(this.path(name))) !== undefined && this.store.delete(this.path(name));
  }

  protected write<Result>(path: string, publish: (path: string) => Promise<Result>): Promise<Result> {
    return publish(path);
  }

  private path(name: string): string {
    return `${this.folder}/${requireSafeName(name, this.kind.noun)}${SUFFIX}`;
  }
}

function versionOf({ version = VERSION }: { version?: unknown }): number {
  if (!Number.isInteger(version)) throw new Error('a version is a whole number');
  return version as number;
}

function refuseNull(_: string, value: unknown): unknown {
  if (value === null) throw new Error('no document has a null');
  return value;
}

const encode = (value: object): Buffer => Buffer.from(`${JSON.stringify({ version: VERSION, ...value }, null, 2)}\n`);

/** Local documents that only their owner can read. The folder is closed before any file is in it. */
export class PrivateDocuments<T extends object> extends FileDocuments<T> {
  protected override async write<Result>(path: string, publish: (path: string) => Promise<Result>): Promise<Result> {
    try {
      await mkdir(this.folder, { recursive: true, mode: 0o700 });
      await chmod(this.folder, 0o700);
      const result = await publish(path);
      await chmod(path, 0o600);
      return result;
    } catch (cause) {
      if (cause instanceof LochanError) throw cause;
      throw new LochanError('unavailable', `cannot write ${path}: ${messageOf(cause)}; check LOCHAN_HOME`, { cause });
    }
  }
}
