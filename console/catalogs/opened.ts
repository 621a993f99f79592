import { useEffect } from 'react';
import { Stored } from '../ui/stored.ts';
import { keyOf } from './tree.ts';

/** The keys of the explorer's lines whose contents show. */
export const opened = new Stored<readonly string[]>('opened', [keyOf(['lake'])], { shared: false });

export function setOpen(key: string, open: boolean): void {
  const others = opened.get().filter((other) => other !== key);
  opened.set(open ? [...others, key] : others);
}

/** Opens what a page is about. */
export function useRevealed(catalog: string | undefined, database: string | undefined): void {
  useEffect(() => {
    if (catalog === undefined) return;
    setOpen(keyOf([catalog]), true);
    if (database !== undefined) setOpen(keyOf([catalog, database]), true);
  }, [catalog, database]);
}
