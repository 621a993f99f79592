// Random queries and changes. Every relation has the columns a INT, b INT and s STRING, so that any may nest in any.
import { Feed } from './streams.ts';

export class Dice {
  constructor(private seed: number) {}

  below(bound) {
    this.seed = (this.seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(this.seed ^ (this.seed >>> 15), this.seed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) % bound;
  }

  pick(...choices) {
    const choice = choices[this.below(choices.length)];
    return typeof choice === 'function' ? choice() : choice;
  }
}

const COLUMNS = 'a INT, b INT, s STRING';
const TIMED = { watermark: ['t', "t - INTERVAL '5' SECONDS"] };

export const newFeeds = () => ({
  log: new Feed(COLUMNS),
  bag: new Feed(COLUMNS, { mode: 'changelog' }),
  keyed: new Feed('a INT NOT NULL, b INT, s STRING', { mode: 'changelog', primaryKey: ['a'] }),
  latest: new Feed('a INT NOT NULL, b INT, s STRING', { mode: 'upserts', primaryKey: ['a'] }),
  clicks: new Feed(`${COLUMNS}, t TIMESTAMP(3)`, { ...TIMED, ordered: true }),
  views: new Feed(`${COLUMNS}, t TIMESTAMP(3)`, { ...TIMED, partitions: ['p', 'q'] }),
});

/** Commits a few changes to some of the feeds. No row is late, and no two share a time. */
export function changeFeeds(dice: Dice, feeds, round) {
  const values = () => [dice.pick(null, 0, 1, 2, 3, 7, -4), dice.pick(null, '', 'x', 'y', 'xy')];
  const row = () => [dice.pick(null, 1, 2, 3, 4), ...values()];
  const some = (make) => Array.from({ length: dice.below(6) }, (_, i) => make(i));
  for (const [name, feed] of Object.entries<Feed>(feeds)) {
    if (dice.below(4) === 0) continue;
    const time = (i) => BigInt(round * 4000 + dice.below(5) * 1000 + (dice.below(2) && round * 6 + i + 1)) * 1_000_000n;
    if (name === 'log') feed.insert(...some(row));
    else if (feed.options.watermark) {
      const used = new Set(feed.contents.rows.map((each) => each[3]));
      const rows = some((i) => [...row(), time(i), dice.below(2)]);
      feed.insert(...rows.filter((each) => used.size < used.add(each[3]).size));
    } else {
      const held = feed.contents.rows;
      const changes = some(() => {
        const fresh = name === 'bag' ? row() : [dice.below(6), ...values()];
        const index = name === 'bag' ? dice.below(held.length * 2 + 1) : held.findIndex(([a]) => a === fresh[0]);
        const [old] = index < 0 ? [] : held.splice(index, 1);
        if (old && dice.below(3) === 0) return [name === 'latest' ? ['-D', old[0], null, null] : ['-D', ...old]];
        held.push(fresh);
        if (!old) return [['+I', ...fresh]];
        return [...(name === 'latest' ? [] : [['-U', ...old]]), ['+U', ...fresh]];
      });
      feed.change(...changes.flat());
    }
  }
}

/** If it is `shown`, an aggregate of no rows gives none, so the batch query has to say so. */
export function randomQuery(dice: Dice, depth, shown): string {
  const pick = (...choices) => dice.pick(...choices);
  const from = () =>
    depth <= 1 || dice.below(4) === 0
      ? pick('log', 'bag', 'keyed', 'latest')
      : `(${randomQuery(dice, depth - 1, shown)})`;
  const test = (t = '') =>
    pick(`${t}b > 0`, `${t}a <> 2`, `${t}s LIKE 'x%'`, `${t}b IS NULL OR ${t}a < 3`, `${t}a IN (1, 3)`);
  const number = () =>
    `CAST(${pick(
      'COUNT(*)',
      'COUNT(b)',
      'SUM(b)',
      'AVG(b)',
      'MIN(b)',
      'MAX(b)',
      'MAX(a + b)',
      'COUNT(DISTINCT s)',
      'COUNT(DISTINCT b, s)',
      'SUM(DISTINCT b)',
      'SUM(b * 1.5) * 2',
      'AVG(CAST(b AS DOUBLE)) * 8',
      'VAR_POP(b)',
      'CARDINALITY(COLLECT(s))',
      'CHAR_LENGTH(LISTAGG(s))',
      'CARDINALITY(ARRAY_AGG(DISTINCT b))',
      () => `${pick('SUM(b)', 'MIN(b)', 'COUNT(DISTINCT b)', 'COUNT(*)')} FILTER (WHERE ${test()})`,
    )} AS INT)`;
  const text = () => pick('MIN(s)', 'MAX(s)', () => `CAST(${number()} AS STRING)`);
  const direction = () => pick('', ' DESC', ' NULLS LAST', ' DESC NULLS FIRST');
  const order = () => `b${direction()}, s${direction()}, a`;
  const on = () => pick('l.a = r.a', 'l.b = r.a', 'l.a = r.a AND l.b < r.b', 'l.s = r.s AND r.b > 0', 'l.a < r.b');
  const ranked = (rows, rank, partition, columns = pick('a, b, s', 'a, CAST(n AS INT) AS b, s')) =>
    `SELECT ${columns} FROM (SELECT *, ${rank} OVER (${partition} ORDER BY ${rank === 'ROW_NUMBER()' ? order() : `b${direction()}`}) AS n FROM ${rows})
    WHERE ${pick('n = 1', 'n <= 2', 'n < 4', 'n = 2', '3 >= n AND b > 0')}`;
  const rank = () => pick('ROW_NUMBER()', 'ROW_NUMBER()', 'RANK()', 'DENSE_RANK()');
  const timed = () => pick('clicks', 'views');
  const windows = (table = timed()) =>
    `TABLE(${pick(
      `TUMBLE(TABLE ${table}, DESCRIPTOR(t), INTERVAL '3' SECONDS)`,
      `HOP(TABLE ${table}, DESCRIPTOR(t), INTERVAL '2' SECONDS, INTERVAL '6' SECONDS)`,
      `CUMULATE(TABLE ${table}, DESCRIPTOR(t), INTERVAL '2' SECONDS, INTERVAL '8' SECONDS)`,
      `SESSION(TABLE ${table} PARTITION BY a, DESCRIPTOR(t), INTERVAL '2' SECONDS)`,
      `SESSION(TABLE ${table}, DESCRIPTOR(t), INTERVAL '1' SECOND)`,
    )})`;
  const bounds = 'CAST(window_start AS STRING) || CAST(window_end AS STRING)';
  const over = () =>
    `CAST(${pick('SUM(b)', 'COUNT(*)', 'MIN(b)', 'AVG(b)', 'COUNT(DISTINCT s)', 'LAST_VALUE(b)', 'FIRST_VALUE(b)')} OVER (${pick('', 'PARTITION BY a')} ORDER BY t ${pick(
      '',
      'ROWS UNBOUNDED PRECEDING',
      'ROWS 2 PRECEDING',
      "RANGE INTERVAL '3' SECONDS PRECEDING",
    )}) AS INT)`;
  const byTime = () =>
    pick(
      () => `SELECT a, ${number()} AS b, ${bounds} AS s FROM ${windows()} GROUP BY a, window_start, window_end`,
      () =>
        `SELECT ${number()} AS a, ${number()} AS b, ${bounds} AS s FROM ${windows()} WHERE ${test()} GROUP BY window_start, window_end`,
      () =>
        `SELECT a, ${number()} AS b, CAST(TUMBLE_END(t, INTERVAL '4' SECONDS) AS STRING) AS s FROM ${timed()} GROUP BY a, TUMBLE(t, INTERVAL '4' SECONDS)`,
      () => ranked(windows(), rank(), 'PARTITION BY window_start, window_end', `a, b, ${bounds} AS s`),
      () =>
        `SELECT a, ${over()} AS b, CAST(${pick(over, 'LAG(b, 2) OVER (PARTITION BY s ORDER BY t)', 'ROW_NUMBER() OVER (ORDER BY t)', 'RANK() OVER (ORDER BY t)')} AS STRING) AS s FROM ${timed()}`,
      () =>
        `SELECT a, b, s FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY a ORDER BY t${pick('', ' DESC')}) AS n FROM ${timed()}) WHERE n = 1`,
      () =>
        `SELECT l.a, r.b, l.s FROM clicks l ${pick('', 'LEFT', 'FULL')} JOIN views r ON l.a = r.a AND r.t BETWEEN l.t - INTERVAL '2' SECONDS AND l.t + INTERVAL '3' SECONDS`,
    );
  return pick(
    () =>
      `SELECT ${pick('a', 'a', 'b AS a', 'MOD(a, 2) AS a')}, ${pick('b', 'a + b AS b')}, s FROM ${from()} WHERE ${pick('TRUE', test)}`,
    () => `SELECT a, ${number()} AS b, ${text()} AS s FROM ${from()} GROUP BY a${pick('', ' HAVING COUNT(*) > 1')}`,
    () =>
      `SELECT ${number()} AS a, ${number()} AS b, ${pick(`s FROM ${from()} GROUP BY s`, `${text()} AS s FROM ${from()}${shown ? ' HAVING COUNT(*) > 0' : ''}`)}`,
    () =>
      `SELECT a, ${number()} + CAST(GROUPING(a, s) AS INT) AS b, s FROM ${from()} GROUP BY ${pick('ROLLUP (a, s)', 'CUBE (a, s)', 'GROUPING SETS (a, s, a)')}`,
    () => `SELECT DISTINCT a, ${pick('b', '1 AS b')}, s FROM ${from()}`,
    () => ranked(from(), rank(), pick('', 'PARTITION BY a', 'PARTITION BY s')),
    () => `SELECT * FROM ${from()} ORDER BY ${order()} LIMIT ${pick('1', '3', '2 OFFSET 1')}`,
    () =>
      `SELECT * FROM ${from()} ${pick('UNION', 'UNION ALL', 'UNION ALL', 'INTERSECT', 'EXCEPT', 'EXCEPT ALL')} SELECT * FROM ${pick(from, from, "(VALUES (1, 2, CAST('x' AS STRING)))")}`,
    () => `SELECT a, n AS b, s FROM ${from()} AS t CROSS JOIN UNNEST(ARRAY[a, b]) AS u(n)`,
    () =>
      `SELECT l.a, r.b, ${pick('l.s', 'r.s')} FROM ${from()} l ${pick('', '', 'LEFT', 'RIGHT', 'FULL')} JOIN ${from()} r ON ${on()} WHERE ${pick('TRUE', test('l.'), test('r.'))}`,
    () => `SELECT r.a, l.b, l.s FROM ${from()} l, ${from()} r WHERE ${on()}`,
    () =>
      `SELECT * FROM ${from()} l WHERE ${pick(
        () => `${pick('', 'NOT')} EXISTS (SELECT 1 FROM ${from()} r WHERE ${on()})`,
        () => `b ${pick('', 'NOT')} IN (SELECT a FROM ${from()})`,
        () => `b >= (SELECT ${pick('MIN(b)', 'COUNT(*) - 3')} FROM ${from()} r ${pick('', 'WHERE l.a = r.a')})`,
      )}`,
    byTime,
    byTime,
    byTime,
  );
}
