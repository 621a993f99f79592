// A transform's text, with the edits that make Flink CDC 3.5 compute what Lochan does.
import { namesIn } from '../../ingest/transform/transform.ts';
import type { Expression } from '../../sql/parse/ast.ts';
import { parseExpression } from '../../sql/parse/parse.ts';
import { backquote } from '../../types/data-type.ts';
import type { Options } from '../../types/options.ts';
import { nameOf } from './export-expressions.ts';
import { partsOf } from './transform.ts';

/** They give NULL for a NULL, at which Flink CDC fails or makes something up. */
const PASSES_NULL = /^([-+*/%]|[<>]=?|=|<>|\|\||LIKE|CONCAT|UPPER|LOWER|TRIM|SUBSTR(ING)?|CHAR_LENGTH)$/;

/** It is NULL whenever a column that it reads is, so the export tests those first. */
export function isGuarded(expression: Expression): boolean {
  const steps = partsOf(expression).filter(({ kind }) => !/^(name|literal|symbol|cast)$/.test(kind));
  return steps.length > 0 && steps.every((step) => PASSES_NULL.test(nameOf(step)));
}

export function exportedRule(rule: Options, mayBeNull: (column: string) => boolean): Options {
  const { projection, filter } = rule;
  const items = projection && itemsOf(projection).map((item) => guarded(item, mayBeNull));
  return {
    ...rule,
    ...(items && { projection: withVarchar(items.join(',')) }),
    ...(filter && { filter: withVarchar(filter) }),
  };
}

function itemsOf(projection: string): string[] {
  const items = [''];
  let depth = 0;
  for (const [token] of projection.matchAll(/'[^']*'|`[^`]*`|./gs)) {
    depth += Number(token === '(' || token === '[') - Number(token === ')' || token === ']');
    items.push(token === ',' && depth === 0 ? '' : items.pop() + token);
  }
  return items;
}

function guarded(item: string, mayBeNull: (column: string) => boolean): string {
  const [, space, value, alias] = /^(\s*)(.+?)(\s*\bAS\s+(?:`[^`]+`|[^\s()']+)\s*)$/is.exec(item) ?? [];
  const expression = value === undefined ? undefined : parseExpression(value);
  if (!expression || !isGuarded(expression)) return item;
  const columns = namesIn(partsOf(expression).filter(({ kind }) => kind === 'name'));
  const tests = [...columns].filter(mayBeNull).map((name) => `${backquote(name)} IS NOT NULL`);
  return tests.length === 0 ? item : `${space}CASE WHEN ${tests.join(' AND ')} THEN ${value} END ${alias!.trimStart()}`;
}

/** Its CAST knows STRING only as VARCHAR. Quoted text is matched so as to be passed over. */
const withVarchar = (sql: string): string =>
  sql.replace(/('[^']*'|`[^`]*`)|\bAS\s+STRING(?=\s*\))/gi, (_, quoted) => quoted ?? 'AS VARCHAR');
