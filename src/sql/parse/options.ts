import { type Options, option, optionTypes } from '../../types/options.ts';
import type { JoinHint } from './ast.ts';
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

const hintedTable = (cursor: Cursor): string =>
  cursor.token.kind === 'string' ? cursor.string() : cursor.name().parts.join('.');

/** The durations of `STATE_TTL('table' = '1 d', …)`. */
const stateTtls = (given: Options): number[] =>
  Object.keys(given).map((key) => option(optionTypes.duration, { key, description: "A table's TTL." }).read(given)!);

/** Reads any hints, and gives the options of those named OPTIONS. Others are added to `joins` and `ttls`. */
export function hints(cursor: Cursor, joins: JoinHint[] = [], ttls: number[] = []): Options {
  let options: Options = {};
  while (cursor.accept('/*+')) {
    while (!cursor.accept('*/')) {
      const { at } = cursor;
      const name =
        cursor.peek(1).key === '('
          ? cursor.acceptOneOf(
              'LOOKUP',
              'SHUFFLE_HASH',
              'REPLICATED_SHUFFLE_HASH',
              'BROADCAST',
              'SHUFFLE_MERGE',
              'NEST_LOOP',
            )
          : undefined;
      if (name === 'LOOKUP') joins.push({ at, name, options: optionList(cursor), tables: [] });
      else if (name) joins.push({ at, name, options: {}, tables: cursor.tuple(hintedTable) });
      else if (cursor.accept('OPTIONS')) options = { ...options, ...optionList(cursor) };
      else if (cursor.accept('STATE_TTL')) ttls.push(...stateTtls(optionList(cursor)));
      else if (cursor.done) throw cursor.expected("'*/'");
      else if (cursor.token.kind === 'parameter') cursor.parameter();
      else cursor.advance();
    }
  }
  return options;
}
