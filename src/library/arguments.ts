// Checks for callers whom no compiler has checked.
import type { Name } from '../sql/parse/ast.ts';
import { parseName } from '../sql/parse/parse.ts';
import { invalid } from '../types/errors.ts';
import { didYouMean } from '../types/suggest.ts';

export const WORK_OPTIONS = ['signal', 'onProgress'] as const;
export const JOB_OPTIONS = ['once', 'fresh', 'reload', 'on', 'onStatus', 'onNotice'] as const;

/** A misspelt option would otherwise mean its default: another warehouse, all rows, a table without a key. */
export function requireKnownOptions<T>(method: string, options: T, known: readonly (keyof T & string)[]): void {
  if (typeof options !== 'object' || options === null) throw invalid(`the options of ${method} must be an object`);
  const unknown = Object.keys(options).find((key) => !(known as readonly string[]).includes(key));
  if (unknown !== undefined)
    throw invalid(
      `${method} has no option '${unknown}'${didYouMean(unknown, known) || `; it has ${known.join(', ')}`}`,
    );
}

export function tableName(text: string): Name {
  try {
    return parseName(text);
  } catch (cause) {
    throw invalid(`'${text}' is not a table's name; write it as in SQL, such as shop.orders or \`my-orders\``, {
      cause,
    });
  }
}
