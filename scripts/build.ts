import { rmSync } from 'node:fs';
import { bundle, bundleConsole } from './bundle.ts';
import { projectPath } from './project.ts';

rmSync(projectPath('dist/chunks'), { recursive: true, force: true });
await bundle({ index: 'src/index.ts', cli: 'src/cli/main.ts' }, projectPath('dist'));
await bundleConsole(projectPath('dist/console'));
