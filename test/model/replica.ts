import assert from 'node:assert/strict';
import { rowsOf } from '../../src/engine/relation.ts';
import { streamOf } from '../../src/table/changes/stream.ts';
import { openTable } from '../../src/table/table.ts';
import { ROW_KIND_NAMES } from '../../src/types/datum.ts';
import { engine } from '../support/engine.ts';
import { newContext } from '../support/metadata.ts';

/** A copy of the table that is kept by replaying its changes, as another process would. */
export class Replica {
  rows = [];
  context = newContext();

  /** `source` is `changes` (the rows' true changes), `changelog` (stored images) or `upserts` (stored new rows). */
  constructor(model, path, source) {
    Object.assign(this, { model, path, source });
  }

  static allFor(model, path) {
    const { options, engine: merging, key } = model.profile;
    const producer = options['changelog-producer'] ?? 'none';
    const sources = ['changes'];
    if (producer === 'lookup' || producer === 'full-compaction') sources.push('changelog');
    else if (merging.movesKeys && key.includes('p')) sources.push('upserts');
    return sources.map((source) => new Replica(model, path, source));
  }

  async catchUp() {
    const table = await openTable(this.context, { path: this.path, name: 't' });
    const start = table.withOptions({ 'consumer-id': this.source });
    const stored = this.source !== 'changes';
    let overwritten = false;
    await engine.withWork(async (work) => {
      for await (const step of streamOf(work, start, { stored, follow: false })) {
        overwritten ||= step.snapshot.commitKind === 'OVERWRITE';
        const relation = await step.changes(work);
        if (!relation || (stored && overwritten)) continue;
        for await (const batch of work.batches(relation)) this.apply(rowsOf(batch));
      }
    });
    // Paimon stores no changelog for an overwrite.
    if (stored && overwritten) this.rows = [...this.model.rows];
  }

  apply(changes) {
    const { model } = this;
    const identify = this.source === 'upserts' ? (row) => model.keyOf(row) : (row) => model.lines([row])[0];
    for (const values of changes) {
      const row = Object.fromEntries(
        model.columns.map(({ id }, i) => [id, typeof values[i] === 'bigint' ? Number(values[i]) : values[i]]),
      );
      const kind = ROW_KIND_NAMES[values.at(-1)];
      if (kind.startsWith('-') || this.source === 'upserts') {
        const at = this.rows.findIndex((other) => identify(other) === identify(row));
        assert.ok(
          at >= 0 || this.source === 'upserts',
          `the ${this.source} retract ${identify(row)}, which was not there`,
        );
        if (at >= 0) this.rows.splice(at, 1);
      }
      if (kind.startsWith('+')) this.rows.push(row);
    }
  }
}
