import assert from 'node:assert/strict';
import { inspect } from 'node:util';

const textOf = (row) =>
  inspect(row, { depth: null, breakLength: Number.POSITIVE_INFINITY, sorted: true, maxArrayLength: null });

/** Applies a table's changes from its first snapshot, and compares the result with a read of each snapshot. */
export async function assertReplays(lake, name: string) {
  const table = await lake.table(name);
  const changes = await table.changes({ from: { snapshot: 1 }, follow: false }).toArray();
  const snapshots = await lake.query(`SELECT snapshot_id FROM \`${name}$snapshots\` ORDER BY snapshot_id`);
  assert.ok(changes.length > 0);
  const counts = new Map<string, number>();
  let next = 0;
  for (const { snapshot_id: id } of snapshots) {
    for (; changes[next]?.snapshot === Number(id); next++) {
      const { kind, row } = changes[next];
      assert.equal(kind === '-U', changes[next + 1]?.kind === '+U', 'an update has both of its images');
      const count = (counts.get(textOf(row)) ?? 0) + (kind.startsWith('+') ? 1 : -1);
      assert.ok(count >= 0, `snapshot ${id} retracts ${textOf(row)}, which is not there`);
      counts.set(textOf(row), count);
    }
    const replayed = [...counts].flatMap(([text, count]) => Array(count).fill(text));
    assert.deepEqual(replayed.sort(), (await table.scan({ at: id }).toArray()).map(textOf).sort(), `snapshot ${id}`);
  }
  assert.equal(next, changes.length);
}
