import { cpSync } from 'node:fs';
import { basename } from 'node:path';
import { test } from 'node:test';
import { scriptsAt } from '../scripts/conformance/run.ts';
import { projectPath, scratchFolder } from './support/folders.ts';
import { assertConforms } from './support/scripts.ts';

/** Scripts that need a feature which Lochan lacks. */
const WAITING = {};

const warehouse = scratchFolder();
cpSync(projectPath('test/golden/warehouse'), warehouse, { recursive: true });

for (const script of scriptsAt(projectPath('test/golden/read'))) {
  const name = basename(script, '.sql');
  const waitsFor = WAITING[name];
  test(waitsFor ? `${name} is refused by name` : name, () => assertConforms(script, waitsFor, { warehouse }));
}
