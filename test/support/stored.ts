import assert from 'node:assert/strict';
import { cpSync, existsSync, readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, test } from 'node:test';
import { projectPath, scratchFolder } from './folders.ts';
import { openLake } from './lake.ts';

/** A lake whose warehouse and home lie in the folder. */
export const openLakeIn = (folder: string) => openLake({ warehouse: `${folder}/warehouse`, home: `${folder}/home` });

/** A lease names a machine, and `flink/` is in Flink's format. */
const isKept = (path: string) => !['lease', 'flink'].includes(basename(path));

/**
 * Runs `tests` on a copy of each fixture of the kind. With `KEEP_AS=name`, `begin` first fills a folder, which is kept as a
 * new fixture. It may give another folder to keep in its place.
 */
export function storedTests(
  kind: string,
  begin: (folder: string) => Promise<unknown>,
  tests: (folder: string) => void,
) {
  const fixtures = projectPath('test/stored/fixtures', kind);
  const { KEEP_AS } = process.env;
  if (KEEP_AS) {
    test(`keeps ${kind} as ${KEEP_AS}`, async () => {
      assert.ok(!existsSync(`${fixtures}/${KEEP_AS}`), 'a fixture is never replaced');
      const folder = scratchFolder();
      cpSync(((await begin(folder)) as string) ?? folder, `${fixtures}/${KEEP_AS}`, {
        recursive: true,
        filter: isKept,
      });
    });
    return;
  }
  for (const name of readdirSync(fixtures)) {
    describe(`stored ${kind}: ${name}`, () => {
      const folder = scratchFolder();
      cpSync(`${fixtures}/${name}`, folder, { recursive: true });
      tests(folder);
    });
  }
}

/** Stored paths are absolute. This one, which only Linux has, leads to the current folder wherever a fixture is copied. */
export const HERE = '/proc/self/cwd';
export const needsHere = { skip: !existsSync(HERE) && `needs ${HERE}` };
