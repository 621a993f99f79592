// The package depends on its libraries, but for the Kafka client. That one supports Node 20, yet two of its own
// dependencies declare Node 22, which makes npm warn and Yarn refuse. So the bundle holds the parts that Lochan uses.
import { readFileSync } from 'node:fs';
import type { BuildOptions } from 'esbuild';
import { projectPath } from './project.ts';

const INLINED = ['@platformatic/kafka'];
const manifest: Record<string, object> = JSON.parse(readFileSync(projectPath('package.json'), 'utf8'));

export const inlinedPackages: BuildOptions = {
  external: Object.keys({ ...manifest.dependencies, ...manifest.devDependencies }).filter(
    (name) => !INLINED.includes(name),
  ),
  // This build has its WebAssembly in its text.
  alias: { '@platformatic/wasm-utils': '@platformatic/wasm-utils/bundled' },
  // CommonJS libraries ask for Node's modules with it.
  banner: {
    js: "import { createRequire as requireAt } from 'node:module'; const require = requireAt(import.meta.url);",
  },
};
