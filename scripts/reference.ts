import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { projectPath } from './project.ts';
import { referencePages } from './reference/pages.ts';

rmSync(projectPath('docs/reference'), { recursive: true, force: true });
mkdirSync(projectPath('docs/reference'));
for (const [page, text] of Object.entries(referencePages())) writeFileSync(projectPath(page), text);
