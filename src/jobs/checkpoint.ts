// A job's checkpoints are numbered files, each created only if it is absent. Whoever writes the next one owns the job,
// so a second copy fences the first off by writing one.
import { crc32 } from 'node:zlib';
import pLimit from 'p-limit';
import { decoding } from '../format/damage.ts';
import { requireKnownVersion } from '../format/own-version.ts';
import type { FileStore } from '../storage/file-store.ts';
import { listNumbers } from '../table/log/listing.ts';
import { LochanError } from '../types/errors.ts';
import type { Json } from '../types/json.ts';
import type { Away } from './hand-over.ts';

export type Checkpoint = Readonly<{
  name: string;
  id: string;
  fingerprint: string;
  run: number;
  step: number;
  /** Undefined before the first step. */
  position?: Json | undefined;
  /** The step's prepared commits. Any of them may have been made. */
  commits: readonly Readonly<{ sink: string; prepared: Json }>[];
  /** The sinks that are yet to hear that no checkpoint holds a commit for them. */
  unsettled: readonly string[];
  away?: Away | undefined;
}>;

/** Only a checkpoint with `away` has this version, which a reader that knows nothing of `away` refuses. */
const VERSION = 2;
const PREFIX = 'checkpoint-';

export class CheckpointLog {
  private readonly inOrder = pLimit(1);

  private constructor(
    private readonly store: FileStore,
    private readonly folder: string,
    /** The numbers of the files that there are, rising. */
    private readonly numbers: number[],
    private current: Checkpoint | undefined,
  ) {}

  static async open(store: FileStore, folder: string): Promise<CheckpointLog> {
    for (;;) {
      const numbers = await listNumbers(store, folder, PREFIX);
      if (numbers.length === 0) return new CheckpointLog(store, folder, numbers, undefined);
      const path = pathOf(folder, numbers.at(-1)!);
      const bytes = await store.read(path);
      // Otherwise a running job has moved on since the listing.
      if (bytes) return new CheckpointLog(store, folder, numbers, decode(bytes, path));
    }
  }

  get latest(): Checkpoint | undefined {
    return this.current;
  }

  /** Throws if another copy of the job has saved one since. */
  save(checkpoint: Checkpoint): Promise<void> {
    return this.inOrder(async () => {
      const { store, folder, numbers } = this;
      const last = numbers.at(-1) ?? 0;
      const [path, bytes] = [pathOf(folder, last + 1), encode(checkpoint)];
      const creation = await store.createIfAbsent(path, bytes);
      const isOurs = creation === 'created' || (creation === 'unknown' && (await store.read(path))?.equals(bytes));
      // Old numbers are free again, so winning one proves nothing unless the one before is still there.
      const follows = last > 0 ? await store.status(pathOf(folder, last)) : (await this.newest()) === 1;
      if (!isOurs || !follows) throw fencedOff(checkpoint.name);
      this.current = checkpoint;
      numbers.push(last + 1);
      while (numbers.length > 2) await store.delete(pathOf(folder, numbers.shift()!));
    });
  }

  requireOwnership(): Promise<void> {
    return this.inOrder(async () => {
      if ((await this.newest()) !== this.numbers.at(-1)) throw fencedOff(this.current!.name);
    });
  }

  private async newest(): Promise<number | undefined> {
    return (await listNumbers(this.store, this.folder, PREFIX)).at(-1);
  }
}

const pathOf = (folder: string, number: number): string => `${folder}/${PREFIX}${number}`;

function fencedOff(name: string): LochanError {
  return new LochanError(
    'conflict',
    `another copy of job '${name}' has taken over, or its checkpoint was removed, so this one stops`,
  );
}

/** Two lines of JSON: a header, and the checkpoint, whose checksum the header has. */
function encode(checkpoint: Checkpoint): Buffer {
  const body = JSON.stringify(checkpoint);
  return Buffer.from(`${JSON.stringify({ version: checkpoint.away ? VERSION : 1, crc32: crc32(body) })}\n${body}\n`);
}

function decode(bytes: Buffer, path: string): Checkpoint {
  return decoding(`checkpoint ${path}`, () => {
    const [first = '', body = ''] = bytes.toString().split('\n');
    const header = JSON.parse(first) as { version: number; crc32: number };
    requireKnownVersion(header.version, VERSION, `checkpoint ${path}`);
    if (header.crc32 !== crc32(body)) throw new Error('its checksum does not match');
    return JSON.parse(body) as Checkpoint;
  });
}
