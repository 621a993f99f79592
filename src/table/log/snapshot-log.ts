import { decodeSnapshot, type Snapshot } from '../../format/snapshot.ts';
import type { FileStore } from '../../storage/file-store.ts';
import { readAhead } from '../../storage/read-ahead.ts';
import { corrupt, invalid } from '../../types/errors.ts';
import { lastNumbers, listNumbers } from './listing.ts';

type Hint = 'LATEST' | 'EARLIEST';

/** How far a stale hint is followed before listing the folder is the cheaper way. */
const PROBES = 16;

export function* idsBetween(first: number, last: number): Generator<number> {
  for (let id = first; id <= last; id++) yield id;
}

/** A branch's snapshots. Nothing is remembered, since expiry and rollback remove snapshots and reuse their ids. */
export class SnapshotLog {
  private readonly folder: string;

  constructor(
    private readonly store: FileStore,
    branchFolder: string,
    private readonly tableName: string,
    /** Set where a catalog decides which snapshot is the newest. */
    private readonly askLatest?: () => Promise<Snapshot | undefined>,
  ) {
    this.folder = `${branchFolder}/snapshot`;
  }

  path(id: number): string {
    return `${this.folder}/snapshot-${id}`;
  }

  /** Lists the folder, which costs as much as the history is long. */
  ids(): Promise<number[]> {
    return listNumbers(this.store, this.folder, 'snapshot-');
  }

  async exists(id: number): Promise<boolean> {
    // To tell that a name is no folder either, an object store needs further requests.
    return (await (this.store.remote ?? this.store).status(this.path(id))) !== undefined;
  }

  async find(id: number): Promise<Snapshot | undefined> {
    const bytes = await this.store.read(this.path(id));
    const snapshot = bytes && decodeSnapshot(bytes, this.path(id));
    if (snapshot && snapshot.id !== id)
      throw corrupt(`snapshot ${this.path(id)} is damaged: its id is ${snapshot.id}; restore it from a backup`);
    return snapshot;
  }

  /** Throws, naming the snapshots that there are, if this one has expired or is yet to come. */
  async get(id: number): Promise<Snapshot> {
    const snapshot = await this.find(id);
    if (snapshot) return snapshot;
    const [earliest, latest] = [await this.earliest(), await this.latest()];
    const fate = earliest && id > 0 && id < earliest.id ? 'has expired' : 'does not exist';
    const present = earliest && latest ? `snapshots ${earliest.id} to ${latest.id}` : 'no snapshot';
    throw invalid(`snapshot ${id} of table ${this.tableName} ${fate}; the table has ${present}`);
  }

  /** From `first` to `last`, both included. Throws like `get`. */
  async range(first: number, last: number): Promise<Snapshot[]> {
    const snapshots: Snapshot[] = [];
    for await (const snapshot of readAhead(this.store, idsBetween(first, last), (id) => this.get(id))) {
      snapshots.push(snapshot);
    }
    return snapshots;
  }

  async latest(): Promise<Snapshot | undefined> {
    if (this.askLatest) return this.askLatest();
    if (!this.store.remote) return this.followHint(await this.readHint('LATEST'));
    const guess = lastNumbers.get(this.folder);
    const [hint, guessed] = await Promise.all([this.readHint('LATEST'), this.ifNewest(guess)]);
    const latest = (hint === guess ? guessed : await this.ifNewest(hint)) ?? (await this.followHint(hint));
    lastNumbers.set(this.folder, latest?.id);
    return latest;
  }

  /** The questions of `followHint` all at once. Their order is lost, so the answer counts only if the hint agrees. */
  private async ifNewest(id: number | undefined): Promise<Snapshot | undefined> {
    if (id === undefined) return undefined;
    const [snapshot, hasNext, belongs] = await Promise.all([
      this.find(id),
      this.exists(id + 1),
      id === 1 ? this.ids().then((ids) => ids.at(-1) === 1) : this.exists(id - 1),
    ]);
    return belongs && !hasNext ? snapshot : undefined;
  }

  private async followHint(hint: number | undefined): Promise<Snapshot | undefined> {
    for (let id = hint, probes = 0; id !== undefined && probes < PROBES; probes++, id++) {
      if (await this.exists(id + 1)) continue;
      // Expiry goes oldest first, so a snapshot that outlasts the absence of the next was the newest, unless it is a stray.
      const snapshot = await this.find(id);
      return snapshot && (await this.exists(id - 1)) ? snapshot : this.listedEnd(-1);
    }
    return this.listedEnd(-1);
  }

  async earliest(): Promise<Snapshot | undefined> {
    const id = (await this.readHint('EARLIEST')) ?? 1;
    const hinted = id > 1 && (await this.exists(id - 1)) ? undefined : await this.find(id);
    return hinted ?? this.listedEnd(0);
  }

  /** See `FileStore.watch`. */
  watch(onChange: () => void): (() => void) | undefined {
    return this.store.watch(this.folder, (name) => name.startsWith('snapshot-') && onChange());
  }

  /** A writer that stalled can create an id that expiry has freed, and die before it takes that stray back. */
  async isStray(id: number): Promise<boolean> {
    if ((await this.exists(id - 1)) || (await this.exists(id + 1))) return false;
    const newest = (await this.ids()).at(-1) ?? 0;
    return newest > id && !(await this.exists(id + 1)) && this.exists(id);
  }

  writeHint(hint: Hint, id: number): Promise<void> {
    if (hint === 'LATEST' && this.store.remote) lastNumbers.set(this.folder, id);
    return this.store.replace(`${this.folder}/${hint}`, Buffer.from(String(id)), { hint: true });
  }

  private async readHint(hint: Hint): Promise<number | undefined> {
    const text = (await this.store.read(`${this.folder}/${hint}`))?.toString().trim() ?? '';
    return /^\d{1,15}$/.test(text) ? Number(text) : undefined;
  }

  private async listedEnd(end: 0 | -1): Promise<Snapshot | undefined> {
    let vanished: number | undefined;
    for (;;) {
      const id = (await this.ids()).at(end);
      if (id === undefined) return undefined;
      const snapshot = await this.find(id);
      if (snapshot) return snapshot;
      if (id === vanished) throw corrupt(`snapshot ${this.path(id)} is listed but cannot be read`);
      vanished = id;
    }
  }
}
