// A variant's metadata. Neighbouring rows mostly have the same keys, so both directions remember the last ones.
import { compareDatums } from '../datum.ts';
import { malformed, readUnsigned, VERSION, widthOf, writeUnsigned } from './encoding.ts';

const SORTED = 0x10;

/** Where the metadata that begins at `start` ends. */
export function metadataEnd(bytes: Uint8Array, start: number, limit: number): number {
  if (limit - start < 2 || (bytes[start]! & 0xf) !== VERSION) throw malformed('its metadata is not of version 1');
  const width = (bytes[start]! >> 6) + 1;
  const keysAt = start + 1 + (readUnsigned(bytes, start + 1, width) + 2) * width;
  const end = keysAt + readUnsigned(bytes, keysAt - width, width);
  if (!(end <= limit)) throw malformed('its metadata is cut short');
  return end;
}

export class DictionaryReader {
  private bytes = Buffer.alloc(0);
  private width = 1;
  private count = 0;
  private keys: (string | undefined)[] = [];
  private labels: (string | undefined)[] = [];

  /** Returns where the metadata ends. */
  load(bytes: Buffer, start: number, limit: number): number {
    const end = metadataEnd(bytes, start, limit);
    if (!this.holds(bytes, start, end)) {
      this.bytes = Buffer.from(bytes.subarray(start, end));
      this.width = (bytes[start]! >> 6) + 1;
      this.count = readUnsigned(bytes, start + 1, this.width);
      this.keys = new Array(this.count);
      this.labels = new Array(this.count);
    }
    return end;
  }

  key(id: number): string {
    return this.keys[id] ?? this.decode(id);
  }

  /** The key as JSON, with its colon. */
  label(id: number): string {
    this.labels[id] ??= `${JSON.stringify(this.key(id))}:`;
    return this.labels[id];
  }

  private holds(bytes: Buffer, start: number, end: number): boolean {
    const own = this.bytes;
    if (own.length !== end - start) return false;
    if (own.length > 64) return own.compare(bytes, start, end) === 0;
    for (let i = 0; i < own.length; i++) if (own[i] !== bytes[start + i]) return false;
    return true;
  }

  private decode(id: number): string {
    const { bytes, width, count } = this;
    const offset = (index: number): number =>
      1 + (count + 2) * width + readUnsigned(bytes, 1 + (index + 1) * width, width);
    if (id >= count || offset(id) > offset(id + 1) || offset(id + 1) > bytes.length) {
      throw malformed(`its metadata has no key ${id}`);
    }
    this.keys[id] = bytes.toString('utf8', offset(id), offset(id + 1));
    return this.keys[id];
  }
}

export class DictionaryWriter {
  /** The distinct keys, in the order of their UTF-8 bytes. */
  metadata = encodeMetadata([]);
  /** The number of each key that was given. */
  ids: number[] = [];
  private given: readonly string[] = [];

  /** Takes the first `count` of the keys, which may repeat. */
  assign(keys: readonly string[], count: number): void {
    let same = count === this.given.length;
    for (let i = 0; same && i < count; i++) same = keys[i] === this.given[i];
    if (same) return;
    this.given = keys.slice(0, count);
    const sorted = [...new Set(this.given)].sort(compareDatums);
    const ids = new Map(sorted.map((key, id) => [key, id]));
    this.ids = this.given.map((key) => ids.get(key)!);
    this.metadata = encodeMetadata(sorted);
  }
}

function encodeMetadata(sorted: readonly string[]): Buffer {
  const text = sorted.join('');
  const size = Buffer.byteLength(text);
  const width = widthOf(Math.max(size, sorted.length));
  const bytes = Buffer.allocUnsafe(1 + (sorted.length + 2) * width + size);
  bytes[0] = VERSION | SORTED | ((width - 1) << 6);
  let at = writeUnsigned(bytes, writeUnsigned(bytes, 1, width, sorted.length), width, 0);
  let offset = 0;
  for (const key of sorted) {
    offset += size === text.length ? key.length : Buffer.byteLength(key);
    at = writeUnsigned(bytes, at, width, offset);
  }
  bytes.write(text, at);
  return bytes;
}
