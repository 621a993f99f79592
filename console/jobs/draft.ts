import { spelled } from '../../src/sql/parse/completion.ts';
import type { JobSource } from '../api/types.ts';
import { go, href } from '../app/address.ts';
import type { Sheet } from '../sql/sheets.ts';
import { Watched } from '../ui/stored.ts';

export const NO_DRAFT = { name: '', on: '', language: 'sql' as JobSource['language'], texts: { sql: '', yaml: '' } };

/** What the deploy page holds. It may have passwords, so the browser does not store it. */
export const draft = new Watched(NO_DRAFT);

/** Takes a tab's SQL to the deploy page. A job starts in `lake.default`, wherever the tab was. */
export function draftJob({ text, state: { catalog, database } }: Sheet): void {
  const use = catalog === 'lake' && database === 'default' ? '' : `USE ${spelled(catalog)}.${spelled(database)};\n\n`;
  draft.set({ ...NO_DRAFT, texts: { ...draft.get().texts, sql: use + text } });
  go(href(['deploy']));
}
