import { isInteger, isText } from '../../types/data-type.ts';
import { invalid, type Position } from '../../types/errors.ts';
import { type Options, parsePairs } from '../../types/options.ts';
import type { Expression, FromOf, Identifier, TableReference } from './ast.ts';
import type { Cursor } from './cursor.ts';
import { expression } from './expressions.ts';
import { parameterIndex, tableReference } from './from.ts';
import { parseName } from './parse.ts';

const USAGE = "VECTOR_SEARCH takes ('table', 'column', query_vector, top_k [, 'option=value,…'])";

const FLINK_PARAMETERS = ['SEARCH_TABLE', 'COLUMN_TO_SEARCH', 'COLUMN_TO_QUERY', 'TOP_K', 'CONFIG', 'OUTPUT_COLUMNS'];
const FLINK_USAGE = 'VECTOR_SEARCH takes (TABLE name, DESCRIPTOR(column), query_vector, top_k [, MAP[…]])';

/** The arguments of VECTOR_SEARCH. Its options are those of an OPTIONS hint. */
export function vectorSearch(cursor: Cursor, at: Position): FromOf<'search'> {
  if (cursor.sees('(', 'TABLE') || cursor.peek(2).key === '=>') return flinkSearch(cursor, at);
  const args = cursor.tuple(expression);
  const [table, column, vector, limit, options] = args;
  if (!table || !column || !vector || !limit || args.length > 5) throw invalid(USAGE, { position: at });
  const name = { at: table.at, parts: nameParts(table) };
  return {
    kind: 'search',
    at,
    table: { kind: 'table', at: table.at, name, options: optionsOf(options), asOf: undefined, alias: undefined },
    column: { at: column.at, name: textOf(column) },
    vector,
    limit: limitOf(limit),
    alias: undefined,
  };
}

function flinkSearch(cursor: Cursor, at: Position): FromOf<'search'> {
  const given = new Set<number>();
  const values: Expression[] = [];
  const columns: (readonly Identifier[])[] = [];
  let table: TableReference | undefined;
  cursor.tuple(() => {
    const place = { position: cursor.at };
    const index = cursor.peek(1).key === '=>' ? parameterIndex(cursor, FLINK_PARAMETERS) : given.size;
    const parameter = FLINK_PARAMETERS[index];
    if (!parameter || given.has(index)) throw invalid(FLINK_USAGE, place);
    given.add(index);
    if (parameter === 'SEARCH_TABLE') {
      cursor.expect('TABLE');
      table = tableReference(cursor);
    } else if (parameter === 'COLUMN_TO_SEARCH' || parameter === 'OUTPUT_COLUMNS') {
      cursor.expect('DESCRIPTOR');
      columns[index] = cursor.identifiers();
    } else values[index] = expression(cursor);
  });
  const [, , vector, limit, options] = values;
  const [, searched, , , , output] = columns;
  if (!table || searched?.length !== 1 || !vector || !limit) throw invalid(FLINK_USAGE, { position: at });
  return {
    kind: 'search',
    at,
    table: { ...table, options: { ...table.options, ...optionsOf(options) } },
    column: searched[0]!,
    vector,
    limit: limitOf(limit),
    flinkForm: { output },
    alias: undefined,
  };
}

function limitOf(limit: Expression): number {
  if (limit.kind === 'literal' && isInteger(limit.type) && limit.value !== null) return Number(limit.value);
  // Some drivers bind every number as a DOUBLE.
  if (limit.kind === 'literal' && limit.type.kind === 'DOUBLE' && Number.isInteger(limit.value))
    return Number(limit.value);
  throw invalid('top_k must be a whole number, as a constant', { position: limit.at });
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
