import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

export { projectPath } from '../../scripts/project.ts';

let root: string | undefined;

/** A new folder that holds `files`. It is removed when the process ends. */
export function scratchFolder(files: Record<string, string | Uint8Array> = {}) {
  if (root === undefined) {
    const created = mkdtempSync(join(tmpdir(), 'lochan-test-'));
    process.on('exit', () => rmSync(created, { recursive: true, force: true }));
    root = created;
  }
  const folder = mkdtempSync(join(root, 'scratch-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
