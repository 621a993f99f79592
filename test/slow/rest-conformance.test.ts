import { readFileSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { test } from 'node:test';
import { runSteps, scriptsAt } from '../../scripts/conformance/run.ts';
import { parseSteps, scriptOf } from '../../scripts/conformance/script.ts';
import { projectPath } from '../support/folders.ts';
import { useRest } from '../support/rest.ts';
import { assertNoMismatch } from '../support/scripts.ts';
import { openServer } from '../support/server.ts';

const root = projectPath('test/conformance');
/** `REST_SCRIPTS=history,streaming` runs others. Two of those in `ddl` name the catalog `lake`, and so cannot pass. */
const SAMPLE =
  'tables,ddl/nested-fields.sql,ddl/create-as-and-like.sql,history/branch-history.sql,history/rollback.sql';
const folders = (process.env.REST_SCRIPTS ?? SAMPLE).split(',');

for (const script of folders.flatMap((folder) => scriptsAt(`${root}/${folder}`))) {
  test(`${relative(root, script)} through the REST catalog`, async () => {
    const { server, lake, warehouse } = await openServer();
    const steps = [...parseSteps(scriptOf(useRest(server.url))), ...parseSteps(readFileSync(script, 'utf8'))];
    const mismatches = await runSteps(steps, dirname(script), { warehouse });
    await server.close();
    await lake.close();
    assertNoMismatch(script, mismatches);
  });
}
