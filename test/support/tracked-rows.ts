// Random histories of a table that tracks its rows, beside a plain model of them.
import fc from 'fast-check';
import { withOptions } from '../../scripts/statements.ts';

export const EVOLVING = {
  'row-tracking.enabled': 'true',
  'data-evolution.enabled': 'true',
  'deletion-vectors.enabled': 'true',
};

export interface TrackedProfile {
  readonly options: Record<string, string>;
  /** Of the column `b`. */
  readonly bytes?: 'BYTES' | 'BLOB';
  readonly partitioned?: boolean;
}

export const hex = (bytes) => bytes && Buffer.from(bytes).toString('hex');

export function trackedHistory(
  { options, bytes = 'BYTES', partitioned }: TrackedProfile,
  seed: number,
  length: number,
) {
  const draws = fc.sample(fc.noBias(fc.nat(1e6)), { seed, numRuns: length * 40 });
  const next = (below: number) => draws.pop()! % below;
  const rows = new Map();
  let keys = 0;
  const values = {
    n: () => (next(5) === 0 ? null : next(100)),
    b: () => (next(5) === 0 ? null : hex(Buffer.alloc(next(4) * 20, next(256)))),
    v: () => (next(5) === 0 ? null : [next(9), next(9)]),
  };
  const sql = {
    n: (n) => `CAST(${n} AS INT)`,
    b: (b) => (b === null ? 'CAST(NULL AS BYTES)' : `CAST(X'${b}' AS BYTES)`),
    v: (v) => `CAST(${v ? `ARRAY[${v}]` : 'NULL'} AS ARRAY<FLOAT>)`,
  };
  const newRow = (k: number) => ({ k, p: k % 2, n: values.n(), b: values.b(), v: values.v() });
  const tuple = ({ k, p, n, b, v }) => `(${k}, ${p}, ${sql.n(n)}, ${sql.b(b)}, ${sql.v(v)})`;
  const someRows = () => {
    const [from, modulus, limit] = [next(keys + 1), 2 + next(3), next(100)];
    const [where, test] = [
      [`k BETWEEN ${from} AND ${from + 4}`, ({ k }) => k >= from && k <= from + 4],
      [`MOD(k, ${modulus}) = 1 AND k > ${from}`, ({ k }) => k % modulus === 1 && k > from],
      [`n > ${limit} AND n < ${limit + 20}`, ({ n }) => n !== null && n > limit && n < limit + 20],
    ][next(3)];
    return { where, chosen: [...rows.values()].filter(test) };
  };
  const insert = () => {
    const fresh = Array.from({ length: 1 + next(5) }, () => newRow(keys++));
    for (const row of fresh) rows.set(row.k, row);
    return `INSERT INTO t VALUES ${fresh.map(tuple)}`;
  };
  const update = () => {
    const { where, chosen } = someRows();
    const set = [['n'], ['b'], ['v'], ['n', 'b', 'v']][next(4)].map((name) => [name, values[name]()]);
    for (const row of chosen) rows.set(row.k, { ...row, ...Object.fromEntries(set) });
    return `UPDATE t SET ${set.map(([name, value]) => `${name} = ${sql[name](value)}`)} WHERE ${where}`;
  };
  const remove = () => {
    const { where, chosen } = someRows();
    for (const { k } of chosen) rows.delete(k);
    return `DELETE FROM t WHERE ${where}`;
  };
  const merge = () => {
    const source = [...[...rows.keys()].filter(() => next(3) === 0).slice(0, 4), keys++].map(newRow);
    for (const row of source) {
      const old = rows.get(row.k);
      if (old && row.n === null) rows.delete(row.k);
      else rows.set(row.k, old ? { ...old, ...(row.n < 50 ? { n: row.n } : { b: row.b }) } : row);
    }
    return `MERGE INTO t USING (VALUES ${source.map(tuple)}) AS s (k, p, n, b, v) ON t.k = s.k
      WHEN MATCHED AND s.n IS NULL THEN DELETE WHEN MATCHED AND s.n < 50 THEN UPDATE SET n = s.n
      WHEN MATCHED THEN UPDATE SET b = s.b WHEN NOT MATCHED THEN INSERT *`;
  };
  const compact = () => "CALL sys.compact('default.t')";
  const kinds = [insert, insert, insert, update, update, remove, merge, compact];
  return {
    create: `CREATE TABLE t (k INT, p INT, n INT, b ${bytes}, v VECTOR<FLOAT, 2>) ${partitioned ? 'PARTITIONED BY (p)' : ''}
      ${withOptions({ 'compaction.min.file-num': '2', ...options })}`,
    steps: Array.from({ length }, (_, i) => ({
      statement: (i === 0 ? insert : kinds[next(kinds.length)])(),
      rows: [...rows.values()].sort((left, right) => left.k - right.k),
    })),
  };
}
