import { rmSync } from 'node:fs';
import { bundle, bundleConsole } from './bundle.ts';
import { bundleCommand } from './bundle-command.ts';
import { projectPath } from './project.ts';

rmSync(projectPath('dist/chunks'), { recursive: true, force: true });
await bundleCommand(await bundle({ index: 'src/index.ts' }, projectPath('dist')));
await bundleConsole(projectPath('dist/console'));
