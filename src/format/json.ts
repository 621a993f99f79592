import { isInteger, parse, stringify } from 'lossless-json';
import { asBuffer } from '../types/bytes/views.ts';
import { unsupported } from '../types/errors.ts';
import { decoding } from './damage.ts';

/** Checked access to a JSON object whose whole numbers arrive as `bigint`. */
export class JsonObject {
  private readonly members: Readonly<Record<string, unknown>>;

  constructor(
    value: unknown,
    private readonly subject: string,
  ) {
    if (typeof value !== 'object' || value === null || Array.isArray(value)) throw new Error('an object is missing');
    this.members = value as Record<string, unknown>;
  }

  raw(key: string): unknown {
    return this.members[key] ?? undefined;
  }

  /** Reads a member that may be absent or null, as in `json.optional('id', json.number)`. */
  optional<T>(key: string, read: (this: JsonObject, key: string) => T): T | undefined {
    return this.raw(key) === undefined ? undefined : read.call(this, key);
  }

  text(key: string): string {
    return expectText(this.raw(key), key);
  }

  long(key: string): bigint {
    const value = this.raw(key);
    if (typeof value !== 'bigint') throw new Error(`'${key}' is not a whole number`);
    return value;
  }

  number(key: string): number {
    const value = this.raw(key);
    return Number.isSafeInteger(value) ? (value as number) : Number(this.long(key));
  }

  object(key: string): JsonObject {
    return new JsonObject(this.raw(key), this.subject);
  }

  keys(): string[] {
    return Object.keys(this.members);
  }

  list(key: string): unknown[] {
    const value = this.raw(key);
    if (!Array.isArray(value)) throw new Error(`'${key}' is not a list`);
    return value;
  }

  objects(key: string): JsonObject[] {
    return this.list(key).map((item) => new JsonObject(item, this.subject));
  }

  texts(key: string): string[] {
    return this.list(key).map((item) => expectText(item, key));
  }

  textMap(key: string): Record<string, string> {
    const entries = Object.entries(this.object(key).members);
    return Object.fromEntries(entries.map(([name, value]) => [name, expectText(value, name)]));
  }

  /** The file's version, unless it is one that we do not know. */
  version(newest: number): number | undefined {
    const version = this.optional('version', this.number);
    if (version !== undefined && version > newest)
      throw unsupported(`version ${version} of ${this.subject}`, {
        remedy: 'a newer program wrote it, so upgrade Lochan, or use that program',
      });
    return version;
  }
}

export function expectText(value: unknown, key: string): string {
  if (typeof value !== 'string') throw new Error(`'${key}' is not text`);
  return value;
}

const parseNumber = (text: string): bigint | number => (isInteger(text) ? BigInt(text) : Number(text));

export function parseJson(text: string): unknown {
  return parse(text, null, parseNumber);
}

/** A file that is read without `long` may pass `JSON.parse`, which is several times as fast. */
export function decodeJson<T>(
  bytes: Uint8Array,
  subject: string,
  read: (json: JsonObject) => T,
  parser = parseJson,
): T {
  return decoding(subject, () => read(new JsonObject(parser(asBuffer(bytes).toString()), subject)));
}

/** Members that are undefined are left out. */
export function encodeJson(value: object): Buffer {
  return Buffer.from(stringify(value, null, 2)!);
}
