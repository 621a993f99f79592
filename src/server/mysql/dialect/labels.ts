// The names of a result's columns. MySQL calls an expression by its text, and lets two columns share a name.
import type { Query, SelectItem } from '../../../sql/parse/ast.ts';
import type { Token } from '../../../sql/parse/lexer.ts';
import type { Field } from '../../../types/data-type.ts';

const LONGEST_LABEL = 255;
const ENDS_ITEMS = /^(FROM|WHERE|GROUP|HAVING|WINDOW|ORDER|LIMIT|OFFSET|FETCH|UNION|INTERSECT|EXCEPT|;)$/;

function firstItems(query: Query): readonly SelectItem[] {
  if (query.kind === 'select') return query.items;
  if (query.kind === 'values') return [];
  return firstItems(query.kind === 'with' ? query.body : query.kind === 'ordered' ? query.input : query.inputs[0]!);
}

/** The tokens of each item of the first SELECT outside parentheses. */
function writtenItems(tokens: readonly Token[]): Token[][] {
  const items: Token[][] = [];
  let depth = 0;
  for (const [i, token] of tokens.entries()) {
    const { key } = token;
    const before = tokens[i - 1]?.key;
    const isOuter = depth === 0 && before !== '.';
    if (['(', '[', '/*+'].includes(key)) depth++;
    if ([')', ']', '*/'].includes(key)) depth--;
    if (items.length === 0) {
      // The first SELECT was in parentheses.
      if (isOuter && /^(UNION|INTERSECT|EXCEPT)$/.test(key)) break;
      if (isOuter && key === 'SELECT') items.push([]);
    } else if (token.kind === 'end' || (isOuter && ENDS_ITEMS.test(key) && before !== 'DISTINCT')) break;
    else if (isOuter && key === ',') items.push([]);
    else if (key === '*/' || (before === 'SELECT' && isOuter && /^(DISTINCT|ALL)$/.test(key))) items.at(-1)!.length = 0;
    else items.at(-1)!.push(token);
  }
  return items;
}

/** Columns that a `*` gives keep their names, and so do all if there is a `*` between other items. */
export function labelled(fields: readonly Field[], query: Query, text: string, tokens: readonly Token[]): Field[] {
  const [items, written] = [firstItems(query), writtenItems(tokens)];
  const labels = items.map(({ expression, alias }, i) => {
    const own = written.length === items.length ? written[i]! : [];
    const [first, last] = [own[0], own.at(-1)];
    if (!first || !last || expression.kind === 'star') return undefined;
    if (alias !== undefined || (first === last && first.kind === 'string')) return last.text;
    return expression.kind === 'name'
      ? expression.parts.at(-1)
      : text.slice(first.start, last.end).slice(0, LONGEST_LABEL);
  });
  const [leading, trailing] = [labels.indexOf(undefined), labels.length - 1 - labels.lastIndexOf(undefined)];
  return fields.map((field, i) => {
    const fromEnd = fields.length - i;
    const label = leading < 0 || i < leading ? labels[i] : fromEnd <= trailing ? labels.at(-fromEnd) : undefined;
    return label === undefined ? field : { ...field, name: label };
  });
}
