// What may happen to a table. A step changes the model and returns the SQL that does the same, or nothing if it
// does not apply.
import { literal } from './model.ts';

function valuesOf(model, rows) {
  const tuple = (row) => `(${model.columns.map(({ id, type }) => literal(row[id], type)).join(', ')})`;
  return `VALUES ${rows.map(tuple).join(', ')}`;
}

const randomRows = (model) =>
  Array.from({ length: 1 + model.random.below(model.random.oneIn(3) ? 40 * model.scale : 6) }, () => model.randomRow());

function insert(model) {
  const rows = randomRows(model);
  model.write(rows);
  return `INSERT INTO t ${valuesOf(model, rows)}`;
}

function overwrite(model) {
  const { partitioned, crossPartition, engine } = model.profile;
  // Paimon's own overwrite leaves a key in two partitions, and a partition of deletes alone is not replaced.
  if (crossPartition || engine.kinds) return undefined;
  const rows = randomRows(model);
  model.rows = model.rows.filter((old) => partitioned && !rows.some((row) => row.p === old.p));
  model.write(rows);
  return `INSERT OVERWRITE t ${valuesOf(model, rows)}`;
}

function update(model) {
  if (!model.profile.engine.updates) return undefined;
  const { sql, matches } = model.randomCondition();
  const [a, s] = [model.column('a'), model.column('s')];
  const word = model.randomValue(s);
  model.rows = model.rows.map((row) => (matches(row) ? { ...row, a: (row.a ?? 0) + 1, s: word } : row));
  return `UPDATE t SET ${a.name} = COALESCE(${a.name}, 0) + 1, ${s.name} = ${literal(word)} WHERE ${sql}`;
}

function remove(model) {
  if (!model.profile.engine.deletes) return undefined;
  const { sql, matches } = model.randomCondition();
  model.remove(matches);
  return `DELETE FROM t WHERE ${sql}`;
}

/** Sets a column where the key matches, and inserts the other rows. */
function merge(model) {
  const { engine, key } = model.profile;
  if (!engine.updates) return undefined;
  const on = key.length > 0 ? key : ['k', 'p'];
  const identify = (row) => JSON.stringify(on.map((id) => row[id]));
  const source = new Map(randomRows(model).map((row) => [identify(row), { ...row, s: row.s ?? 'merged' }]));
  const present = new Set(model.rows.map(identify));
  model.rows = model.rows.map((row) => ({ ...row, s: source.get(identify(row))?.s ?? row.s }));
  model.write([...source.values()].filter((row) => !present.has(identify(row))));
  const names = model.columns.map(({ name }) => name);
  const s = model.column('s').name;
  return `MERGE INTO t USING (${valuesOf(model, [...source.values()])}) AS n(${names.join(', ')})
    ON ${on.map((id) => `t.${id} = n.${id}`).join(' AND ')} WHEN MATCHED THEN UPDATE SET ${s} = n.${s}
    WHEN NOT MATCHED THEN INSERT VALUES (${names.map((name) => `n.${name}`).join(', ')})`;
}

function dropPartition(model) {
  const p = model.rows[0]?.p;
  // A blank value names the NULL partition here.
  if (!model.profile.partitioned || !p?.trim()) return undefined;
  model.remove((row) => row.p === p);
  return `ALTER TABLE t DROP PARTITION (p = ${literal(p)})`;
}

function truncate(model) {
  if (!model.random.oneIn(3)) return undefined;
  model.rows = [];
  return 'TRUNCATE TABLE t';
}

const addedColumns = (model) => model.columns.filter(({ id }) => id.startsWith('added'));

/** Few names, so that a new column often takes the name of one that is gone. */
const freeName = (model) => ['c1', 'c2', 'c3'].find((name) => !model.columns.some((column) => column.name === name));

function addColumn(model, number) {
  const column = { id: `added${number}`, name: freeName(model), type: model.random.pick(['INT', 'STRING']) };
  if (!column.name) return undefined;
  const first = model.random.oneIn(2);
  model.columns = first ? [column, ...model.columns] : [...model.columns, column];
  model.rows = model.rows.map((row) => ({ ...row, [column.id]: null }));
  return `ALTER TABLE t ADD ${column.name} ${column.type}${first ? ' FIRST' : ''}`;
}

function dropColumn(model) {
  const [column] = addedColumns(model);
  model.columns = model.columns.filter((other) => other !== column);
  return column && `ALTER TABLE t DROP ${column.name}`;
}

function renameColumn(model) {
  const [column, name] = [
    model.random.pick([model.column('a'), model.column('s'), ...addedColumns(model)]),
    freeName(model),
  ];
  if (!name) return undefined;
  const sql = `ALTER TABLE t RENAME ${column.name} TO ${name}`;
  column.name = name;
  return sql;
}

function widenColumn(model) {
  const column = [...addedColumns(model), model.column('a')].find(({ type }) => type === 'INT');
  if (!column) return undefined;
  column.type = 'BIGINT';
  return `ALTER TABLE t MODIFY ${column.name} BIGINT`;
}

const compact = ({ random }) =>
  `CALL sys.compact(\`table\` => 'default.t', compact_strategy => '${random.pick(['full', 'minor'])}')`;

const rescale = ({ profile, random }) =>
  Number(profile.options.bucket) > 0
    ? `CALL sys.rescale(\`table\` => 'default.t', bucket_num => ${1 + random.below(4)})`
    : undefined;

const expire = ({ random }) =>
  `CALL sys.expire_snapshots(\`table\` => 'default.t', retain_max => ${1 + random.below(3)}, retain_min => 1)`;

const WEIGHTS = [
  [12, insert],
  [3, update, remove],
  [2, compact, merge],
  [1, overwrite, dropPartition, truncate, addColumn, dropColumn, renameColumn, widenColumn, rescale, expire],
];

const STEPS = WEIGHTS.flatMap(([weight, ...steps]) => steps.flatMap((step) => Array(weight).fill(step)));

export function randomStep(model, number) {
  for (;;) {
    const sql = (number === 0 ? insert : model.random.pick(STEPS))(model, number);
    if (sql) return sql;
  }
}

export function createTable({ columns, profile, random, scale }) {
  const tuning = random.pick([
    {},
    { 'num-sorted-run.compaction-trigger': '2', 'compaction.min.file-num': '2', 'manifest.merge-min-count': '3' },
    { 'num-sorted-run.compaction-trigger': '3', 'target-file-size': `${Math.ceil(scale / 20)} kb` },
    { 'num-sorted-run.compaction-trigger': '3', 'compaction.max-size-amplification-percent': '10000' },
  ]);
  if (profile.options.bucket === '-1') tuning['dynamic-bucket.target-row-num'] = 8 * scale;
  const parts = columns.map(({ name, type }) => `${name} ${type}`);
  if (profile.key.length > 0) parts.push(`PRIMARY KEY (${profile.key.join(', ')}) NOT ENFORCED`);
  const options = Object.entries({ ...profile.options, ...tuning, owner: 'model' }).map(
    ([key, value]) => `'${key}' = '${value}'`,
  );
  return `CREATE TABLE t (${parts.join(', ')})${profile.partitioned ? ' PARTITIONED BY (p)' : ''} WITH (${options.join(', ')})`;
}
