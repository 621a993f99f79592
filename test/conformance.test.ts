import { relative } from 'node:path';
import { test } from 'node:test';
import { scriptsAt } from '../scripts/conformance/run.ts';
import { projectPath } from './support/folders.ts';
import { assertConforms } from './support/scripts.ts';

/** Scripts and folders that need a feature which Lochan lacks. */
const WAITING = {};

const root = projectPath('test/conformance');
for (const script of scriptsAt(root)) {
  const name = relative(root, script);
  const waitsFor = Object.entries(WAITING).find(([prefix]) => name.startsWith(prefix))?.[1];
  test(waitsFor ? `${name} is refused by name` : name, () => assertConforms(script, waitsFor));
}
