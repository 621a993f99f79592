import { readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type Metafile } from 'esbuild';
import { inlinedPackages } from './inlined-packages.ts';
import { projectPath } from './project.ts';

/** Bundles programs as the package ships them. Modules that load on first use become chunks of their own. */
export async function bundle(entryPoints: Record<string, string>, outdir: string): Promise<Metafile> {
  const { metafile } = await build({
    absWorkingDir: projectPath(),
    entryPoints,
    outdir,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    ...inlinedPackages,
    metafile: true,
    chunkNames: 'chunks/[name]-[hash]',
    logLevel: 'warning',
  });
  writeLicences(metafile, outdir);
  return metafile;
}

/** Bundles the web console with its libraries, whose licences go beside it. */
export async function bundleConsole(outdir: string): Promise<void> {
  const { metafile } = await build({
    absWorkingDir: projectPath(),
    entryPoints: ['console/main.tsx', 'console/index.html', 'console/icon.svg'],
    loader: { '.html': 'copy', '.svg': 'copy' },
    outdir,
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    legalComments: 'none',
    metafile: true,
    logLevel: 'warning',
  });
  writeLicences(metafile, outdir);
}

export function writeLicences(metafile: Metafile, outdir: string): void {
  const libraries = Object.keys(metafile.inputs).flatMap(
    (path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
  );
  writeFileSync(join(outdir, 'licences.txt'), [...new Set(libraries)].sort().map(licenceOf).join('\n\n'));
}

function licenceOf(library: string): string {
  const file = readdirSync(projectPath(library)).find((name) => /^licen[cs]e/i.test(name));
  if (!file) throw new Error(`${library} has no licence file, so it cannot be bundled`);
  return `== ${library.replace(/.*node_modules\//, '')} ==\n\n${readFileSync(join(projectPath(library), file), 'utf8')}`;
}

/** Bundles into a folder outside the project, where the programs then find its dependencies. */
export async function bundleAside(entryPoints: Record<string, string>, folder: string): Promise<void> {
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  symlinkSync(projectPath('node_modules'), join(folder, 'node_modules'));
  await bundle(entryPoints, folder);
}
