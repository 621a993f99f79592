// What users of other databases write, and how it is said here.
import type { Token } from './lexer.ts';

/** Each pattern sees the tokens around a syntax error, with `»` before the one that failed. */
const HABITS: readonly (readonly [RegExp, string])[] = [
  [/»: :/, 'write CAST(value AS type)'],
  [/SELECT TOP »/, 'end the query with LIMIT instead of TOP'],
  [/LIMIT number »,/, 'write LIMIT count OFFSET skipped'],
  [/»ILIKE |ILIKE »/, 'write LOWER(text) LIKE and a pattern in lower case'],
  [/= »=/, 'compare with a single ='],
  [
    /»QUALIFY |QUALIFY »/,
    "in place of QUALIFY, select the value in a subquery, and test it in the outer query's WHERE",
  ],
  [/»ON (DUPLICATE|CONFLICT)|^REPLACE »INTO/, 'a plain INSERT INTO already replaces the row with the same primary key'],
  [/»(AUTO_INCREMENT|GENERATED) /, 'no column counts by itself, so insert its values, such as UUID()'],
  [/»UNSIGNED /, 'numbers are signed, so use the next larger type'],
  [/INT »\( number/, 'an integer type takes no width'],
  [/^(CREATE|DROP) »SCHEMA/, 'a schema is called a DATABASE'],
  [
    /^»(COMMIT|ROLLBACK|START) |^BEGIN »(end|TRANSACTION)/,
    'there are no transactions: each statement commits by itself',
  ],
  [/FROM »string/, "to query a file, load it with 'lochan load', or declare a table with 'connector' = 'filesystem'"],
  [/(FROM|JOIN|INTO|TABLE|UPDATE) »(parameter|\?)/, 'a parameter is a value, so a name must be part of the text'],
  [/, »(FROM|\)) /, 'remove the comma before it'],
  [/(FROM|JOIN|INTO|TABLE|DATABASE|USE|\.) \w+ »- \w/, 'write a name with a hyphen in `backquotes`'],
  [/VERSION »AS OF/, "read a snapshot with /*+ OPTIONS('scan.snapshot-id' = '1') */ after the table's name"],
  [/INTERVAL string »/, "write the unit after the quotes, as in INTERVAL '1' DAY"],
];

/** A tail for the syntax error at `index`, or nothing. */
export function habitAdvice(tokens: readonly Token[], index: number): string {
  const first = Math.max(0, index - 2);
  const around = tokens
    .slice(first, index + 3)
    .map(({ key, kind }, i) => `${first + i === index ? '»' : ''}${key === ';' ? 'end' : key || kind} `)
    .join('');
  const advice = HABITS.find(([pattern]) => pattern.test(around))?.[1];
  return advice ? `; ${advice}` : '';
}
