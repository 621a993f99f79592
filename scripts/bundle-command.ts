// The command as one script, which bin/lochan.cjs runs from compiled code. Node 20 can cache no ES module.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { build, type Metafile, type Plugin } from 'esbuild';
import { writeLicences } from './bundle.ts';
import { inlinedPackages } from './inlined-packages.ts';
import { projectPath } from './project.ts';

/** Every start loads the first six. The others are ES modules with a default export, which `require` gives otherwise. */
const INLINED = [
  '@exodus/bytes',
  'commander',
  'fastest-levenshtein',
  'lossless-json',
  'lru-cache',
  'p-limit',
  'p-retry',
  'watr',
];
const WORKER = 'src/files/decode-worker.ts';

const COMMON_WORK = `
  CREATE TABLE t (id BIGINT PRIMARY KEY NOT ENFORCED, name STRING, price DECIMAL(8, 2), seen TIMESTAMP(3));
  INSERT INTO t VALUES (1, 'a', 1.5, LOCALTIMESTAMP), (2, 'b', NULL, NULL);
  UPDATE t SET price = price + 1 WHERE id = 1;
  SHOW TABLES;
  SELECT * FROM t WHERE id = 1;
  SELECT t.name, COUNT(*), SUM(u.price) FROM t JOIN t AS u ON t.id = u.id GROUP BY t.name ORDER BY 1 LIMIT 5`;

/** Writes `dist/command/`. `library` is the bundle in `dist/`, whose worker the command shares. */
export async function bundleCommand(library: Metafile): Promise<void> {
  const { outputFiles, metafile } = await build({
    absWorkingDir: projectPath(),
    entryPoints: ['src/cli/main.ts'],
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    ...inlinedPackages,
    external: inlinedPackages.external!.filter((name) => !INLINED.includes(name)),
    // A script has no loader for modules, but its `require` takes them.
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'commandUrl' },
    banner: { js: "(function (require, commandUrl) {'use strict';" },
    footer: { js: '})' },
    plugins: [workerIn(library)],
    legalComments: 'none',
    metafile: true,
    write: false,
    logLevel: 'warning',
  });
  const folder = projectPath('dist/command');
  // ASCII is read without decoding. What esbuild leaves of other text is in comments and regular expressions.
  const text = outputFiles[0]!.text.replace(
    /[^\0-~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  writeFileSync(join(folder, 'lochan.cjs'), text);
  writeLicences(metafile, folder);
  compile();
}

function workerIn({ outputs }: Metafile): Plugin {
  const chunk = basename(Object.keys(outputs).find((path) => outputs[path]!.entryPoint === WORKER)!);
  const location = `new URL('../chunks/${chunk}', import.meta.url).href`;
  return {
    name: 'worker',
    setup: (plugin) =>
      plugin.onLoad({ filter: /decode-worker\.ts$/ }, ({ path }) => ({
        contents: readFileSync(path, 'utf8').replace('import.meta.url', location),
        loader: 'ts',
      })),
  };
}

/** The first run that succeeds saves what it has compiled. */
function compile(): void {
  const scratch = mkdtempSync(join(tmpdir(), 'lochan-build-'));
  try {
    execFileSync(
      process.execPath,
      [projectPath('bin/lochan.cjs'), '-w', join(scratch, 'lake'), 'sql', '-e', COMMON_WORK],
      {
        env: { ...process.env, LOCHAN_HOME: scratch },
      },
    );
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
