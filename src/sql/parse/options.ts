import type { Options } from '../../types/options.ts';
import type { Cursor } from './cursor.ts';

/** `('key' = 'value', …)`. */
export function optionList(cursor: Cursor): Options {
  if (cursor.accept('(', ')')) return {};
  return Object.fromEntries(
    cursor.tuple(() => {
      const key = cursor.token.kind === 'word' ? cursor.advance().text : cursor.string();
      cursor.expect('=');
      return [key, cursor.string()];
    }),
  );
}

export function withClause(cursor: Cursor): Options {
  return cursor.accept('WITH') ? optionList(cursor) : {};
}

export function comment(cursor: Cursor): string | undefined {
  return cursor.accept('COMMENT') ? cursor.string() : undefined;
}

/** Reads any hints, and gives the options of those named OPTIONS. */
export function hints(cursor: Cursor): Options {
  let options: Options = {};
  while (cursor.accept('/*+')) {
    while (!cursor.accept('*/')) {
      if (cursor.accept('OPTIONS')) options = { ...options, ...optionList(cursor) };
      else if (cursor.done) throw cursor.expected("'*/'");
      else if (cursor.token.kind === 'parameter') cursor.parameter();
      else cursor.advance();
    }
  }
  return options;
}
