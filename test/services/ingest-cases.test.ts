import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { after, describe, test } from 'node:test';
import { CaseRunner, casesAt } from '../../scripts/ingest-cases/run.ts';
import { projectPath, scratchFolder } from '../support/folders.ts';
import { needsMysql } from '../support/mysql.ts';

describe('ingest cases', needsMysql, () => {
  const runner = new CaseRunner();
  after(() => runner.stop());

  for (const folder of casesAt(projectPath('test/ingest-cases'))) {
    test(basename(folder), async () => assert.deepEqual(await runner.run(folder), []));
  }

  test('a case fails if its pipeline does', async () => {
    const folder = scratchFolder();
    cpSync(projectPath('test/ingest-cases/column-definition-forms'), folder, { recursive: true });
    const yaml = join(folder, 'pipeline.yaml');
    writeFileSync(yaml, readFileSync(yaml, 'utf8').replace('evolve', 'exception'));
    await assert.rejects(runner.run(folder), /EXCEPTION/);
  });
});
