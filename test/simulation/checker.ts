// Holds a run to a serial order. The disk tells it of each snapshot, whose order is the only one possible.
import assert from 'node:assert/strict';
import { decodeSnapshot } from '../../src/format/snapshot.ts';
import { applied } from './kinds.ts';

const textOf = (rows) => rows.map(String).sort().join(' ');

export class Checker {
  /** By snapshot id, the rows that the table must have. */
  states = [[]];
  /** Reads must show this snapshot at least. */
  visible = 0;
  private faults = [];

  constructor(kind) {
    this.kind = kind;
  }

  get newest() {
    return this.states.length - 1;
  }

  /** `writeOf(snapshot)` is the write that its maker was busy with. */
  created(path, bytes, writeOf) {
    if (!/\/t\/snapshot\/snapshot-\d+$/.test(path)) return;
    const snapshot = decodeSnapshot(bytes, path);
    // A stalled writer has won an id that expiry had freed. No reader goes there.
    if (snapshot.id <= this.newest) return;
    const write = snapshot.commitKind === 'COMPACT' ? undefined : writeOf(snapshot);
    this.expect(snapshot.id === this.newest + 1, `snapshot ${snapshot.id} leaves a gap`);
    this.states.push(write ? applied(this.kind, this.states.at(-1), write) : this.states.at(-1));
    if (!write) return;
    this.expect(write.snapshot === undefined, `${JSON.stringify(write)} was committed twice`);
    write.snapshot = snapshot.id;
    if (!this.kind.lagging) this.visible = snapshot.id;
  }

  /** `began` is the newest snapshot at its start. It is `undisturbed` if nothing can have kept it from compacting. */
  acknowledged(write, began, undisturbed) {
    const changesNothing = (rows) => textOf(applied(this.kind, rows, write)) === textOf(rows);
    this.expect(
      write.snapshot !== undefined || this.states.slice(began).some(changesNothing),
      `${JSON.stringify(write)} was acknowledged and lost`,
    );
    if (undisturbed) this.visible = Math.max(this.visible, write.snapshot ?? 0);
  }

  refused(write) {
    this.expect(write.snapshot === undefined, `${JSON.stringify(write)} failed, yet was committed`);
  }

  /** The rows must be those of one snapshot from `first` to `last`. */
  read(rows, first, last = this.newest) {
    const allowed = this.states.slice(first, last + 1).map(textOf);
    this.expect(allowed.includes(textOf(rows)), `a read gave [${textOf(rows)}], not one of [${allowed.join('], [')}]`);
  }

  expect(condition, fault) {
    if (!condition) this.faults.push(fault);
  }

  verdict() {
    assert.deepEqual(this.faults, []);
  }
}
