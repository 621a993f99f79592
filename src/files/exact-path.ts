import { quoteText } from '../engine/sql-text.ts';

/** A path for the engine's readers, which would otherwise take it for a pattern. */
export const exactPath = (path: string): string => quoteText(path.replace(/[*?[]/g, '[$&]'));
