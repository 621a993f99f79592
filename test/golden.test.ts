import { cpSync } from 'node:fs';
import { basename } from 'node:path';
import { test } from 'node:test';
import { scriptsAt } from '../scripts/conformance/run.ts';
import { projectPath, scratchFolder } from './support/folders.ts';
import { assertConforms } from './support/scripts.ts';

const warehouse = scratchFolder();
cpSync(projectPath('test/golden/warehouse'), warehouse, { recursive: true });

for (const script of scriptsAt(projectPath('test/golden/read'))) {
  test(basename(script, '.sql'), () => assertConforms(script, { warehouse }));
}
