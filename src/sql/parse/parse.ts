import type { DataType } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import type { Constant, Expression, Name, Query, Statement } from './ast.ts';
import { Cursor, type Substitutions } from './cursor.ts';
import { dataType } from './data-types.ts';
import { expression } from './expressions.ts';
import { Lexer, positionOf, type Token } from './lexer.ts';
import { limits, pastLimit } from './limits.ts';
import { query } from './queries.ts';
import { statementTokens } from './split.ts';
import { statement } from './statements.ts';

export interface ParseOptions {
  /** The value of `${name}`. Undefined leaves a reference inside quotes as it was written. */
  readonly variable?: Substitutions['variable'];
  /** The values of the script's `?`, in order. */
  readonly parameters?: readonly Constant[] | undefined;
}

/** Each statement is parsed when it is asked for, so those before a syntax error can run. */
export function* parseScript(text: string, options: ParseOptions = {}): Generator<Statement> {
  const substitutions = substitutionsFor(text, options);
  for (const tokens of statementTokens(text, checkLength)) {
    yield parseAll(new Cursor(text, tokens, substitutions), statement);
  }
}

export const parseQuery = (text: string, options?: ParseOptions): Query => parsePart(text, query, options);
export const parseExpression = (text: string, options?: ParseOptions): Expression =>
  parsePart(text, expression, options);
export const parseType = (text: string): DataType => parsePart(text, dataType);
export const parseName = (text: string): Name =>
  parsePart(text, (cursor) => ({ at: cursor.at, parts: dottedParts(cursor) }));

function dottedParts(cursor: Cursor): string[] {
  const parts = [cursor.anyIdentifier().name];
  while (cursor.accept('.')) parts.push(cursor.anyIdentifier().name);
  return parts;
}

function parsePart<T>(text: string, rule: (cursor: Cursor) => T, options: ParseOptions = {}): T {
  const lexer = new Lexer(text);
  const tokens: Token[] = [];
  do {
    tokens.push(lexer.next());
    checkLength(tokens[0]!, tokens.at(-1)!);
  } while (tokens.at(-1)!.kind !== 'end');
  return parseAll(new Cursor(text, tokens, substitutionsFor(text, options)), rule);
}

export function parseAll<T>(cursor: Cursor, rule: (cursor: Cursor) => T): T {
  const result = rule(cursor);
  if (!cursor.done) throw cursor.expected('the end of the statement');
  return result;
}

function checkLength(first: Token, last: Token): void {
  if (last.end - first.start > limits.length.most) throw pastLimit(limits.length, positionOf(first));
}

function substitutionsFor(text: string, { variable, parameters = [] }: ParseOptions): Substitutions {
  if (parameters.length > 0) requirePlaces(text, parameters.length);
  let used = 0;
  return { variable, nextParameter: () => parameters[used++] };
}

/** A parameter that fell inside quotes would shift all that follow it. */
function requirePlaces(text: string, values: number): void {
  const lexer = new Lexer(text);
  let places = 0;
  for (let token = lexer.next(); token.kind !== 'end'; token = lexer.next())
    places += Number(token.kind === 'parameter');
  if (places === values) return;
  throw invalid(
    `the SQL has places for ${places} parameters but was given ${values}; a parameter is written ?, and cannot stand inside quotes or a comment`,
  );
}
