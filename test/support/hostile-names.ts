import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { scratchFolder } from './folders.ts';

export const CLIMBING = ['..', '../up', '../../up', 'a/../../../up', '/up', 'a/b', '..\\up', '.jobs'];

/** A warehouse with empty folders around it, and a check that all but the jobs' files lie in the folders of tables. */
export function fencedWarehouse() {
  const root = scratchFolder();
  const inside = (path) =>
    path.split('/').length < 5
      ? 'a/b/c/lake'.startsWith(path)
      : /^a\/b\/c\/lake\/(\.jobs(\/|$)|[^/.]+\.db($|\/[^/.]+($|\/(schema|snapshot|manifest|index|consumer|bucket-\d+|[^/]+=[^/]+)(\/|$))))/.test(
          path,
        );
  return {
    warehouse: `${root}/a/b/c/lake`,
    assertContained: () =>
      assert.deepEqual(
        readdirSync(root, { recursive: true }).filter((path) => !inside(path)),
        [],
      ),
  };
}

/** Routes that make a sink's database or table of a source table's name. */
export const routesFrom = (database) => [
  [{ 'source-table': `${database}.\\.*`, 'sink-table': 'routed.<>', 'replace-symbol': '<>' }],
  [{ 'source-table': `${database}.\\.*`, 'sink-table': '<>.routed', 'replace-symbol': '<>' }],
  [{ 'source-table': `${database}.(\\.*)`, 'sink-table': '$1.$1' }],
];
