import { isInteger, isText } from '../../types/data-type.ts';
import { invalid, type Position } from '../../types/errors.ts';
import { type Options, parsePairs } from '../../types/options.ts';
import type { Expression, FromOf } from './ast.ts';
import type { Cursor } from './cursor.ts';
import { expression } from './expressions.ts';
import { parseName } from './parse.ts';

const USAGE = "VECTOR_SEARCH takes ('table', 'column', query_vector, top_k [, 'option=value,…'])";

/** The arguments of VECTOR_SEARCH. Its options are those of an OPTIONS hint. */
export function vectorSearch(cursor: Cursor, at: Position): FromOf<'search'> {
  const args = cursor.tuple(expression);
  const [table, column, vector, limit, options] = args;
  if (!table || !column || !vector || !limit || args.length > 5) throw invalid(USAGE, { position: at });
  if (limit.kind !== 'literal' || !isInteger(limit.type) || limit.value === null) {
    throw invalid(`top_k must be a whole number; ${USAGE}`, { position: limit.at });
  }
  const name = { at: table.at, parts: nameParts(table) };
  return {
    kind: 'search',
    at,
    table: { kind: 'table', at: table.at, name, options: optionsOf(options), asOf: undefined, alias: undefined },
    column: { at: column.at, name: textOf(column) },
    vector,
    limit: Number(limit.value),
    alias: undefined,
  };
}

function textOf(argument: Expression): string {
  if (argument.kind === 'literal' && isText(argument.type) && argument.value !== null) return argument.value as string;
  throw invalid(`this argument must be text in quotes; ${USAGE}`, { position: argument.at });
}

function nameParts(argument: Expression): readonly string[] {
  const text = textOf(argument);
  try {
    return parseName(text).parts;
  } catch (cause) {
    throw invalid(`'${text}' is no table's name; put backquotes around an unusual one`, {
      position: argument.at,
      cause,
    });
  }
}

function optionsOf(argument: Expression | undefined): Options {
  if (!argument) return {};
  if (argument.kind === 'operator' && argument.name === 'MAP') {
    const texts = argument.operands.map(textOf);
    return Object.fromEntries(texts.flatMap((key, i) => (i % 2 ? [] : [[key, texts[i + 1] ?? '']])));
  }
  const text = textOf(argument);
  const options = text.trim() === '' ? {} : parsePairs(text);
  if (options) return options;
  throw invalid(`the options must be pairs such as 'ivf.nprobe=32', not '${text}'`, { position: argument.at });
}
