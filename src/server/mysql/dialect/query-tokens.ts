// The syntax of MySQL's that drivers and dashboards put into queries, as tokens that Flink's grammar takes.
import { Lexer, type Token } from '../../../sql/parse/lexer.ts';
import type { Position } from '../../../types/errors.ts';
import { unsupported } from '../../../types/errors.ts';
import { quoteString } from '../../../types/scalar-text.ts';
import type { Client } from '../client.ts';
import { INFORMATION_SCHEMA } from '../schema/objects.ts';
import { SCHEMA_COLUMNS } from '../schema/tables.ts';
import type { Value } from '../variables.ts';

export interface QueryTokens {
  readonly tokens: readonly Token[];
  /** The places of the `/` that were written as DIV. */
  readonly wholeDivisions: ReadonlySet<string>;
  /** It reads information_schema, where clients rely on MySQL's loose names and types. */
  readonly isAboutSchema: boolean;
}

export const placeKey = ({ line, column }: Position): string => `${line}:${column}`;
const isName = (token: Token | undefined): token is Token => token?.kind === 'word' || token?.kind === 'quoted';

const FACTS: Readonly<Record<string, (client: Client) => Value>> = {
  DATABASE: (client) => client.lake.current.database,
  SCHEMA: (client) => client.lake.current.database,
  VERSION: (client) => client.variables.get('version'),
  CONNECTION_ID: (client) => client.id,
  LAST_INSERT_ID: () => 0,
  USER: (client) => client.account,
  CURRENT_USER: (client) => client.account,
  SESSION_USER: (client) => client.account,
  SYSTEM_USER: (client) => client.account,
};

const CAST_TYPES: Readonly<Record<string, string>> = {
  SIGNED: 'BIGINT',
  UNSIGNED: 'BIGINT',
  CHAR: 'STRING',
  DATETIME: 'TIMESTAMP(0)',
};

export const SHIFTS_TIME = /^(DATE_ADD|DATE_SUB|ADDDATE|SUBDATE)$/;
export const TIME_UNIT = /^(SECOND|MINUTE|HOUR|DAY|WEEK|MONTH|QUARTER|YEAR)$/;

function valueSql(value: Value): string {
  if (value === null) return 'NULL';
  return typeof value === 'string'
    ? `CAST(${quoteString(value)} AS STRING)`
    : `CAST(${Number(value)} AS ${Number.isInteger(Number(value)) ? 'BIGINT' : 'DOUBLE'})`;
}

/** The tokens of `sql`, all at the place of `origin`. */
function spliced(sql: string, { start, end, line, column }: Token): Token[] {
  const lexer = new Lexer(sql);
  const tokens: Token[] = [];
  for (let token = lexer.next(); token.kind !== 'end'; token = lexer.next())
    tokens.push({ ...token, start, end, line, column });
  return tokens;
}

/** Parameters keep their order. */
export function queryTokens(written: readonly Token[], client: Client): QueryTokens {
  const isAboutSchema =
    client.lake.current.database === INFORMATION_SCHEMA ||
    written.some(
      (token, i) => isName(token) && token.text.toLowerCase() === INFORMATION_SCHEMA && written[i + 1]!.key === '.',
    );
  const tokens: Token[] = [];
  const wholeDivisions = new Set<string>();
  /** The word before each parenthesis that is open. */
  const opened: (string | undefined)[] = [];
  for (let i = 0; i < written.length; ) {
    const token = written[i]!;
    const ahead = (n: number): Token => written[Math.min(i + n, written.length - 1)]!;
    const before = written[i - 1];
    const sees = (...keys: string[]): boolean => keys.every((key, n) => ahead(n).key === key);
    const put = (count: number, ...replacements: (string | Token)[]): void => {
      tokens.push(...replacements.flatMap((part) => (typeof part === 'string' ? spliced(part, token) : part)));
      i += count;
    };

    if (sees('@', '@') && isName(ahead(2))) {
      const isScoped = ahead(3).key === '.';
      put(isScoped ? 5 : 3, valueSql(client.variables.get(ahead(isScoped ? 4 : 2).text)));
    } else if (sees('@') && isName(ahead(1))) {
      put(2, valueSql(client.variables.getOfUser(ahead(1).text)));
    } else if (Object.hasOwn(FACTS, token.key) && sees(token.key, '(', ')') && before?.key !== '.') {
      put(3, valueSql(FACTS[token.key]!(client)));
    } else if (sees('CURDATE', '(', ')') && before?.key !== '.') {
      put(3, 'CURRENT_DATE');
    } else if (sees('NOW', '(') && ahead(2).kind === 'number' && ahead(3).key === ')') {
      put(4, 'NOW()');
    } else if (sees(',', 'INTERVAL') && SHIFTS_TIME.test(opened.at(-1) ?? '')) {
      // The count may be any expression, so it and its unit become two arguments.
      put(2, token);
    } else if (
      TIME_UNIT.test(token.key) &&
      ahead(1).key === ')' &&
      SHIFTS_TIME.test(opened.at(-1) ?? '') &&
      endsOperand(before)
    ) {
      put(1, `, '${token.key}'`);
    } else if (sees('LIMIT') && ahead(2).key === ',') {
      // Clients ask for all rows with the largest number that MySQL takes.
      put(4, 'OFFSET', ahead(1), token, ahead(3).text.length > 18 ? 'ALL' : ahead(3));
    } else if (sees('AS') && ahead(1).kind === 'string') {
      put(2, token, { ...ahead(1), kind: 'quoted' });
    } else if (
      sees('AS') &&
      Object.hasOwn(CAST_TYPES, ahead(1).key) &&
      opened.at(-1) === 'CAST' &&
      ahead(2).key !== '('
    ) {
      put(/^INT(EGER)?$/.test(ahead(2).key) ? 3 : 2, token, CAST_TYPES[ahead(1).key]!);
    } else if (sees('FROM', 'DUAL') && ahead(2).key !== '.') {
      put(2);
    } else if (sees('<=', '>')) {
      put(2, 'IS NOT DISTINCT FROM');
    } else if (sees('DIV') && endsOperand(before) && startsOperand(ahead(1))) {
      wholeDivisions.add(placeKey(token));
      put(1, '/');
    } else if (sees('COLLATE') && isName(ahead(1)) && endsOperand(before) && ahead(1).text.includes('_')) {
      if (!isAboutSchema && !/_bin$/i.test(ahead(1).text))
        throw unsupported(`the collation ${ahead(1).text}, as text is compared by its bytes,`, {
          position: token,
          remedy: 'leave COLLATE out, and use LOWER to ignore case',
        });
      put(2);
    } else if (isAboutSchema && isName(token) && SCHEMA_COLUMNS.has(token.text.toUpperCase())) {
      put(1, { ...token, text: token.text.toUpperCase() });
    } else {
      if (token.key === '(') opened.push(before?.key);
      if (token.key === ')') opened.pop();
      put(1, token);
    }
  }
  return { tokens, wholeDivisions, isAboutSchema };
}

const CLAUSE =
  /^(SELECT|DISTINCT|FROM|WHERE|GROUP|HAVING|ORDER|BY|LIMIT|UNION|AS|AND|OR|NOT|ON|WHEN|THEN|ELSE|JOIN|IS|IN|ASC|DESC)$/;

function endsOperand(token: Token | undefined): boolean {
  return token !== undefined && (token.kind === 'symbol' ? ')]'.includes(token.key) : !CLAUSE.test(token.key));
}

function startsOperand(token: Token): boolean {
  return token.kind === 'symbol' ? '(-'.includes(token.key) : token.kind !== 'end' && !CLAUSE.test(token.key);
}
