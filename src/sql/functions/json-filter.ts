// The conditions in a JSON path, such as `(@.price < 10 && @.isbn)`.
import { unsupported } from '../../types/errors.ts';
import { parseJson } from './json-parse.ts';
import { type Json, printJson } from './json-value.ts';

/** A value relative to the one being tested; undefined if there is none. */
type Operand = (value: Json) => Json | undefined;
type Test = (value: Json) => boolean;

const TOKEN =
  /@(?:\.[^\s.[()<>=!&|]+(?:\(\))?|\[[^\]]*\])*|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[<>=!]=|&&|\|\||[\w.+-]+|\S/gs;
const MAX_TOKENS = 500;

const isNumber = (value: Json | undefined): value is number | bigint =>
  typeof value === 'number' || typeof value === 'bigint';

/** Negative, zero or positive; NaN if the two have no order. */
function order(left: Json | undefined, right: Json | undefined): number {
  const comparable = (isNumber(left) && isNumber(right)) || (typeof left === 'string' && typeof right === 'string');
  return comparable ? Number(left > right) - Number(left < right) : Number.NaN;
}

function equal(left: Json | undefined, right: Json | undefined): boolean {
  if (left === undefined || right === undefined) return false;
  const numeric = (value: Json): Json | undefined => (typeof value === 'string' ? parseJson(value) : value);
  return isNumber(left) || isNumber(right)
    ? order(numeric(left), numeric(right)) === 0
    : printJson(left) === printJson(right);
}

const COMPARISONS = new Map<string | undefined, (left: Json | undefined, right: Json | undefined) => boolean>([
  ['==', equal],
  ['!=', (left, right) => !equal(left, right)],
  ['<', (left, right) => order(left, right) < 0],
  ['<=', (left, right) => order(left, right) <= 0],
  ['>', (left, right) => order(left, right) > 0],
  ['>=', (left, right) => order(left, right) >= 0],
]);

export function compileFilter(text: string, compilePath: (path: string) => Operand | undefined): Test {
  const tokens: string[] = text.match(TOKEN) ?? [];
  const refuse = (): never => {
    throw unsupported(
      `the JSON path filter ${text}, which has more than comparisons, tests of existence, &&, || and !,`,
      { remedy: 'read the values with JSON_QUERY, and filter them in SQL' },
    );
  };
  const accept = (token: string): boolean => tokens[0] === token && tokens.shift() !== undefined;

  const operand = (): Operand => {
    const token = tokens.shift() ?? refuse();
    if (token.startsWith('@')) return compilePath(token) ?? refuse();
    const constant = token.startsWith("'") ? token.slice(1, -1).replace(/\\(.)/gs, '$1') : parseJson(token);
    return constant === undefined ? refuse() : () => constant;
  };
  const condition = (): Test => {
    if (accept('!')) {
      const negated = condition();
      return (value) => !negated(value);
    }
    if (accept('(')) {
      const inner = either();
      return accept(')') ? inner : refuse();
    }
    const left = operand();
    const compare = COMPARISONS.get(tokens[0]);
    if (!compare) return (value) => left(value) !== undefined;
    tokens.shift();
    const right = operand();
    return (value) => compare(left(value), right(value));
  };
  const joined = (separator: string, part: () => Test, quantifier: 'every' | 'some'): Test => {
    const parts = [part()];
    while (accept(separator)) parts.push(part());
    return (value) => parts[quantifier]((test) => test(value));
  };
  const either = (): Test => joined('||', () => joined('&&', condition, 'every'), 'some');

  const test = tokens.length > MAX_TOKENS ? refuse() : either();
  return tokens.length === 0 ? test : refuse();
}
