import { maskSecrets } from '../../src/sql/parse/mask-secrets.ts';
import type { SessionState } from '../api/types.ts';
import { go, href } from '../app/address.ts';
import { Stored } from '../ui/stored.ts';

/** One tab of the editor. */
export interface Sheet {
  readonly id: string;
  readonly title: string;
  readonly text: string;
  readonly state: SessionState;
}

export const START: SessionState = { catalog: 'lake', database: 'default', streaming: false };

export const sheets = new Stored<readonly Sheet[]>('sheets', [{ id: '', title: 'Query 1', text: '', state: START }], {
  masked: (all) => all.map((sheet) => ({ ...sheet, text: maskSecrets(sheet.text) })),
});

/** Each window has its own, and starts with the last one chosen. */
export const chosenSheet = new Stored('sheet', '', { shared: false });

export function changeSheet(id: string, change: Partial<Sheet>): void {
  sheets.set(sheets.get().map((sheet) => (sheet.id === id ? { ...sheet, ...change } : sheet)));
}

/** Shows a new tab. */
export function openSheet(given: Partial<Omit<Sheet, 'id'>> = {}): Sheet {
  const titles = sheets.get().map(({ title }) => title);
  let number = 1;
  while (titles.includes(`Query ${number}`)) number++;
  const sheet = {
    id: crypto.getRandomValues(new Uint32Array(2)).join(),
    title: `Query ${number}`,
    text: '',
    state: START,
    ...given,
  };
  sheets.set([...sheets.get(), sheet]);
  chosenSheet.set(sheet.id);
  go(href(['sql']));
  return sheet;
}

export function closeSheet(id: string): void {
  const place = sheets.get().findIndex((sheet) => sheet.id === id);
  const others = sheets.get().toSpliced(place, 1);
  sheets.set(others);
  if (others.length === 0) openSheet();
  else if (chosenSheet.get() === id) chosenSheet.set(others[Math.max(0, place - 1)]!.id);
}
