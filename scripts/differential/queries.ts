// Prints a script of random queries over three small tables, for real Flink to answer:
//
//   npx tsx scripts/differential/queries.ts SEED COUNT > queries.sql && peers/flink-sql --record queries.sql
//
// Every query has one right answer: a LIMIT or a ROWS frame comes only with an order over all columns.
// The scripts kept in test/conformance/generated lack the queries that Flink fails to plan or answers wrongly.
import fc from 'fast-check';

type Kind = 'number' | 'text' | 'time';

interface Column {
  readonly sql: string;
  readonly kind: Kind;
}

/** A query's columns are named `c0`, `c1`, … */
interface Query {
  readonly sql: string;
  readonly kinds: readonly Kind[];
}

interface From {
  readonly sql: string;
  readonly columns: readonly Column[];
}

const [seed = 1, count = 50] = process.argv.slice(2).map(Number);
const draws = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 2000 * (count + 1) });
const below = (bound: number): number => draws.pop()! % bound;
const chance = (percent: number): boolean => below(100) < percent;
const pick = <T>(choices: readonly T[]): T => choices[below(choices.length)]!;
const oneOf = <T>(...makers: (() => T)[]): T => pick(makers)();
const times = <T>(amount: number, make: (i: number) => T): T[] => Array.from({ length: amount }, (_, i) => make(i));

let names = 0;
const fresh = (prefix: string): string => `${prefix}${names++}`;

const CONSTANTS: Record<Kind, () => string> = {
  number: () => `${below(6) - 1}`,
  text: () => `'${pick(['a', 'b', 'ab', 'B', 'é'])}'`,
  time: () => `TIMESTAMP '2024-03-01 0${below(3)}:${pick(['00', '10', '25', '59'])}:00.000'`,
};

const TYPES: Record<string, [Kind, () => string]> = {
  INT: ['number', CONSTANTS.number],
  BIGINT: ['number', CONSTANTS.number],
  SMALLINT: ['number', CONSTANTS.number],
  'DECIMAL(5, 2)': ['number', () => `${below(5)}.${pick(['00', '50'])}`],
  STRING: ['text', CONSTANTS.text],
  'TIMESTAMP(3)': ['time', CONSTANTS.time],
};

const TABLES: Record<string, { columns: Record<string, string>; tail: string }> = {
  plain: { columns: { a: 'INT', b: 'BIGINT', s: 'STRING', ts: 'TIMESTAMP(3)' }, tail: ')' },
  parted: { columns: { a: 'INT', d: 'DECIMAL(5, 2)', s: 'STRING', ts: 'TIMESTAMP(3)' }, tail: ') PARTITIONED BY (a)' },
  keyed: {
    columns: { id: 'INT', n: 'SMALLINT', s: 'STRING', ts: 'TIMESTAMP(3)' },
    tail: ", PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '2')",
  },
};

/** Several commits each, so that a wrong predicate would prune a file that matters. */
function tableStatements(name: string): string[] {
  const { columns, tail } = TABLES[name]!;
  const entries = Object.entries(columns);
  const cell = ([column, type]: [string, string]): string =>
    `CAST(${column !== 'id' && chance(20) ? 'NULL' : TYPES[type]![1]()} AS ${type})`;
  return [
    `CREATE TABLE ${name} (${entries.map((entry) => entry.join(' ')).join(', ')}${tail}`,
    ...times(3, () => `INSERT INTO ${name} VALUES ${times(2, () => `(${entries.map(cell).join(', ')})`).join(', ')}`),
  ];
}

function columnOf(kind: Kind, columns: readonly Column[]): string {
  const fitting = columns.filter((column) => column.kind === kind);
  return fitting.length > 0 ? pick(fitting).sql : CONSTANTS[kind]();
}

function value(kind: Kind, columns: readonly Column[]): string {
  const column = (): string => columnOf(kind, columns);
  if (chance(70)) return column();
  return oneOf(
    () => `COALESCE(${column()}, ${CONSTANTS[kind]()})`,
    () => `CASE WHEN ${comparison(columns)} THEN ${column()} END`,
    () => (kind === 'number' ? `(${column()} ${pick(['+', '-'])} ${column()})` : column()),
  );
}

const OPERATORS = ['=', '=', '<>', '<', '<=', '>', '>='];
const negation = (): string => (chance(40) ? 'NOT ' : '');

function comparison(columns: readonly Column[]): string {
  const { sql, kind } = pick(columns);
  const constant = CONSTANTS[kind];
  return oneOf(
    () => `${sql} ${pick(OPERATORS)} ${constant()}`,
    () => `${constant()} ${pick(OPERATORS)} ${sql}`,
    () => `${sql} ${pick(OPERATORS)} ${columnOf(kind, columns)}`,
    () => `${sql} IS ${negation()}NULL`,
    () => `${sql} ${negation()}IN (${times(3, constant).join(', ')})`,
    () => `${sql} ${negation()}BETWEEN ${times(2, constant).sort().join(' AND ')}`,
    () => `${sql} IS ${negation()}DISTINCT FROM ${constant()}`,
  );
}

function condition(columns: readonly Column[]): string {
  if (chance(60)) return comparison(columns);
  return `${chance(20) ? 'NOT ' : ''}(${comparison(columns)} ${pick(['AND', 'OR', 'OR'])} ${comparison(columns)})`;
}

function equality(left: readonly Column[], right: readonly Column[]): string {
  const { sql, kind } = pick(left);
  return `${sql} = ${columnOf(kind, right)}`;
}

function subqueryTail(outer: readonly Column[]): From {
  const inner = table();
  const where = chance(60) ? equality(inner.columns, outer) : condition(inner.columns);
  return { sql: `FROM ${inner.sql} WHERE ${where}`, columns: inner.columns };
}

function subqueryCondition(outer: readonly Column[]): string {
  const { sql, kind } = pick(outer);
  const inner = subqueryTail(outer);
  const column = columnOf(kind, inner.columns);
  return oneOf(
    () => `${negation()}EXISTS (SELECT 1 ${inner.sql})`,
    () => `${sql} ${negation()}IN (SELECT ${column} ${inner.sql})`,
    () => `${sql} ${pick(OPERATORS)} (SELECT ${pick(['MIN', 'MAX'])}(${column}) ${inner.sql})`,
  );
}

function table(): From {
  const [name, alias] = [pick(Object.keys(TABLES)), fresh('t')];
  const columns = Object.entries(TABLES[name]!.columns).map(([column, type]) => ({
    sql: `${alias}.${column}`,
    kind: TYPES[type]![0],
  }));
  if (chance(92)) return { sql: `${name} ${alias}`, columns };
  const [window, ...minutes] = pick([
    ['TUMBLE', 30],
    ['TUMBLE', 40, 15],
    ['HOP', 20, 40],
    ['CUMULATE', 20, 60],
  ]);
  const intervals = minutes.map((amount) => `INTERVAL '${amount}' MINUTE`).join(', ');
  return {
    sql: `TABLE(${window}(TABLE ${name}, DESCRIPTOR(ts), ${intervals})) ${alias}`,
    columns: [
      ...columns,
      ...['start', 'end'].map((edge) => ({ sql: `${alias}.window_${edge}`, kind: 'time' as const })),
    ],
  };
}

function derived({ sql, kinds }: Query): From {
  const alias = fresh('t');
  return { sql: `(${sql}) ${alias}`, columns: kinds.map((kind, i) => ({ sql: `${alias}.c${i}`, kind })) };
}

function from(depth: number): From {
  const item = (): From => (depth > 0 && chance(45) ? derived(query(depth - 1)) : table());
  let left = item();
  while (chance(depth > 0 ? 40 : 15) && left.columns.length < 10) {
    const right = item();
    const columns = [...left.columns, ...right.columns];
    const on = equality(left.columns, right.columns) + (chance(40) ? ` AND ${condition(columns)}` : '');
    left = { sql: `${left.sql} ${pick(['', 'LEFT ', 'LEFT ', 'RIGHT ', 'FULL '])}JOIN ${right.sql} ON ${on}`, columns };
  }
  if (chance(92)) return left;
  const alias = fresh('u');
  const elements = times(2, () => `CAST(${columnOf('number', left.columns)} AS INT)`).join(', ');
  const inner = derived(select(left, [...left.columns, { sql: `ARRAY[${elements}]`, kind: 'number' }], ''));
  return {
    sql: `${inner.sql} CROSS JOIN UNNEST(${inner.columns.at(-1)!.sql}) AS ${alias} (e)`,
    columns: [...inner.columns.slice(0, -1), { sql: `${alias}.e`, kind: 'number' }],
  };
}

function select(source: From, items: readonly Column[], tail: string, quantifier = ''): Query {
  const list = items.map(({ sql }, i) => `${sql} AS c${i}`).join(', ');
  return { sql: `SELECT ${quantifier}${list} FROM ${source.sql}${tail}`, kinds: items.map(({ kind }) => kind) };
}

function where({ columns }: From): string {
  return chance(50) ? '' : ` WHERE ${chance(35) ? subqueryCondition(columns) : condition(columns)}`;
}

const direction = (): string => pick(['', '', ' DESC', ' NULLS LAST', ' DESC NULLS FIRST']);
const orderOf = (columns: readonly Column[]): string =>
  `ORDER BY ${columns.map(({ sql }) => sql + direction()).join(', ')}`;

function aggregate(columns: readonly Column[], distinct: string): Column {
  const { sql, kind } = pick(columns);
  return oneOf<Column>(
    () => ({ sql: 'COUNT(*)', kind: 'number' }),
    () => ({ sql: `COUNT(${distinct}${sql})`, kind: 'number' }),
    () => ({ sql: `${pick(['SUM', 'SUM', 'AVG'])}(${distinct}${value('number', columns)})`, kind: 'number' }),
    () => ({ sql: `${pick(['MIN', 'MAX'])}(${sql})`, kind }),
  );
}

function projection(source: From, kinds = times(1 + below(3), () => pick(source.columns).kind)): Query {
  const items = kinds.map((kind): Column => {
    if (chance(93)) return { sql: value(kind, source.columns), kind };
    const inner = subqueryTail(source.columns);
    const result = kind === 'number' && chance(50) ? 'COUNT(*)' : `MAX(${columnOf(kind, inner.columns)})`;
    return { sql: `(SELECT ${result} ${inner.sql})`, kind };
  });
  return select(source, items, where(source), chance(20) ? 'DISTINCT ' : '');
}

function grouping(source: From): Query {
  const keys = [...new Set(times(below(3), () => pick(source.columns)))];
  const list = keys.map(({ sql }) => sql).join(', ');
  const sets = keys.length > 0 && chance(35);
  const calls = times(1 + below(2), () => {
    const call = aggregate(source.columns, chance(20) ? 'DISTINCT ' : '');
    return chance(20) ? { ...call, sql: `${call.sql} FILTER (WHERE ${comparison(source.columns)})` } : call;
  });
  const marks: Column[] = sets ? [{ sql: `GROUPING(${list})`, kind: 'number' }] : [];
  const by = sets ? pick([`ROLLUP (${list})`, `CUBE (${list})`, `GROUPING SETS ((${list}), ())`]) : list;
  const having = chance(25) ? ` HAVING ${comparison([...keys, ...calls])}` : '';
  return select(source, [...keys, ...calls, ...marks], `${where(source)}${by && ` GROUP BY ${by}`}${having}`);
}

function windowing(source: From): Query {
  const shown = [...new Set(times(3, () => pick(source.columns)))];
  const partition = chance(60) ? `PARTITION BY ${pick(shown).sql} ` : '';
  const over = (call: Column, order: string): Column => ({ ...call, sql: `${call.sql} OVER (${partition}${order})` });
  const edges = ['UNBOUNDED PRECEDING', '2 PRECEDING', 'CURRENT ROW', '1 FOLLOWING', 'UNBOUNDED FOLLOWING'];
  const frame = `BETWEEN ${edges[below(3)]} AND ${edges[2 + below(3)]}`;
  const { sql, kind } = pick(shown);
  const call = oneOf(
    () => over({ sql: pick(['RANK()', 'DENSE_RANK()']), kind: 'number' }, orderOf([pick(shown)])),
    () => over({ sql: pick(['ROW_NUMBER()', 'NTILE(2)']), kind: 'number' }, orderOf(shown)),
    () => over({ sql: `${pick(['LAG', 'LEAD'])}(${sql}, ${1 + below(2)})`, kind }, orderOf(shown)),
    () => over(aggregate(shown, ''), chance(50) ? '' : orderOf([pick(shown)])),
    () => over(aggregate(shown, ''), `${orderOf(shown)} ROWS ${frame}`),
    () => over(aggregate(shown, ''), kind === 'number' ? `${orderOf([{ sql, kind }])} RANGE ${frame}` : ''),
  );
  return select(source, [...shown, call], where(source));
}

function setOperation(source: From): Query {
  const left = projection(source);
  const operator = pick(['UNION', 'INTERSECT', 'EXCEPT']) + (chance(50) ? ' ALL' : '');
  return { ...left, sql: `${left.sql} ${operator} ${projection(table(), [...left.kinds]).sql}` };
}

function query(depth: number): Query {
  const body = pick([projection, projection, grouping, grouping, windowing, setOperation])(from(depth));
  if (chance(80)) return body;
  const order = orderOf(body.kinds.map((kind, i) => ({ sql: `c${i}`, kind })));
  return { ...body, sql: `${body.sql} ${order} LIMIT ${1 + below(5)}${chance(30) ? ' OFFSET 1' : ''}` };
}

function statement(): string {
  names = 0;
  if (chance(88)) return query(pick([0, 1, 1, 2])).sql;
  const { sql, kinds } = query(1);
  const [left, right] = ['x', 'y'].map((alias) => kinds.map((kind, i) => ({ sql: `${alias}.c${i}`, kind })));
  const joined = { sql: `w x LEFT JOIN w y ON ${equality(left!, right!)}`, columns: [...left!, ...right!] };
  return `WITH w AS (${sql}) ${projection(joined).sql}`;
}

const statements = [...Object.keys(TABLES).flatMap(tableStatements), ...times(count, statement)];
console.log(`-- Random queries from scripts/differential/queries.ts, seed ${seed}.\n${statements.join(';\n')};`);
