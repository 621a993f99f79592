import assert from 'node:assert/strict';
import { rowsOf } from '../../src/engine/relation.ts';
import { streamOf } from '../../src/table/changes/stream.ts';
import { openTable } from '../../src/table/table.ts';
import { ROW_KIND_NAMES } from '../../src/types/datum.ts';
import { engine } from '../support/engine.ts';
import { newContext } from '../support/metadata.ts';
import { plain } from './model.ts';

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
    const changes = [];
    let overwritten = false;
    await engine.withWork(async (work) => {
      for await (const step of streamOf(work, start, { stored, follow: false })) {
        overwritten ||= step.snapshot.commitKind === 'OVERWRITE';
        const relation = await step.changes(work);
        if (!relation || (stored && overwritten)) continue;
        for await (const batch of work.batches(relation)) changes.push(rowsOf(batch));
      }
    });
    this.apply(changes.flat());
    // Paimon stores no changelog for an overwrite.
    if (stored && overwritten) this.rows = [...this.model.rows];
  }

  apply(changes) {
    const { model, source } = this;
    const identify = source === 'upserts' ? (row) => model.keyOf(row) : (row) => model.lines([row])[0];
    const copies = new Map();
    const copiesOf = (row) => copies.get(identify(row)) ?? copies.set(identify(row), []).get(identify(row));
    for (const row of this.rows) copiesOf(row).push(row);
    for (const values of changes) {
      const row = Object.fromEntries(model.columns.map(({ id }, i) => [id, plain(values[i])]));
      const adds = ROW_KIND_NAMES[values.at(-1)].startsWith('+');
      if (source === 'upserts') copiesOf(row).pop();
      else if (!adds) assert.ok(copiesOf(row).pop(), `the ${source} retract ${identify(row)}, which was not there`);
      if (adds) copiesOf(row).push(row);
    }
    this.rows = [...copies.values()].flat();
  }
}
