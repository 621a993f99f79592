// A table as a plain list of rows. A row's properties are column ids, which renaming leaves alone.

const PARTITIONS = ['x', 'a/b', ' ', 'é😀'];
const WORDS = ['', 'ant', 'antelope', "it's", '～', '😀', 'a string of more than sixteen characters'];

/** The same choices for the same seed (mulberry32). */
export function chance(seed) {
  let state = seed;
  const below = (limit) => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) % limit;
  };
  return { below, pick: (items) => items[below(items.length)], oneIn: (count) => below(count) === 0 };
}

export const plain = (value) => (typeof value === 'bigint' ? Number(value) : value);

export const literal = (value, type) =>
  value === null
    ? `CAST(NULL AS ${type})`
    : typeof value === 'string'
      ? `'${value.replaceAll("'", "''")}'`
      : `${value}`;

export class Model {
  rows = [];
  /** Keys that have been deleted at some time. */
  deleted = new Set();
  /** Paimon forgets a delete's `sequence.field` when it compacts, so no later record may have a lower one. */
  lowestVersion = 0;

  /** `scale` multiplies the number of keys, and the size of some writes. */
  constructor(profile, random, scale) {
    this.scale = scale;
    this.profile = profile;
    this.random = random;
    const types = { k: random.pick(['INT', 'BIGINT', 'STRING']), p: 'STRING', a: 'INT', s: 'STRING', v: 'INT' };
    if (profile.engine.kinds) types.op = 'STRING';
    this.columns = Object.entries(types).map(([id, type]) => ({ id, name: id, type }));
  }

  column(id) {
    return this.columns.find((column) => column.id === id);
  }

  keyOf(row) {
    return JSON.stringify(this.profile.key.map((id) => row[id]));
  }

  randomValue({ id, type }) {
    const { below, pick } = this.random;
    if (id === 'p') return pick(PARTITIONS);
    if (id === 'op') return pick(['+I', '+I', '+U', '+U', '-U', '-D']);
    if (id === 'v') return this.lowestVersion + below(5);
    if (id === 'k') return type === 'STRING' ? `${pick(WORDS)}${below(6 * this.scale)}` : below(40 * this.scale) - 10;
    return type === 'STRING' ? pick(WORDS) : below(21) - 10;
  }

  randomRow() {
    const row = Object.fromEntries(this.columns.map((column) => [column.id, this.randomValue(column)]));
    if (this.profile.engine.fullRowsAfterDelete && this.deleted.has(this.keyOf(row))) return row;
    for (const { id } of this.columns) if (!['k', 'p', 'v', 'op'].includes(id) && this.random.oneIn(4)) row[id] = null;
    return row;
  }

  /** SQL, and the same test of a row. */
  randomCondition() {
    const column = this.random.pick(this.columns.filter(({ id }) => id !== 'op'));
    const value = this.randomValue(column);
    const compare = (row) =>
      typeof value === 'string'
        ? Buffer.compare(Buffer.from(row[column.id]), Buffer.from(value))
        : row[column.id] - value;
    const known = (holds) => (row) => row[column.id] !== null && holds(compare(row));
    const [operator, matches] = this.random.pick([
      [`= ${literal(value)}`, known((order) => order === 0)],
      [`= ${literal(value)}`, known((order) => order === 0)],
      [`< ${literal(value)}`, known((order) => order < 0)],
      [`>= ${literal(value)}`, known((order) => order >= 0)],
      ['IS NULL', (row) => row[column.id] === null],
    ]);
    return { sql: `${column.name} ${operator}`, matches };
  }

  write(rows) {
    const { engine, crossPartition } = this.profile;
    if (!engine.merge) {
      this.rows = [...this.rows, ...rows];
      return;
    }
    const byKey = new Map(this.rows.map((row) => [this.keyOf(row), row]));
    for (const row of rows) {
      const key = this.keyOf(row);
      const old = byKey.get(key);
      const staysPut = old && crossPartition && !engine.movesKeys;
      if (row.op?.startsWith('-')) byKey.delete(key);
      else byKey.set(key, old ? engine.merge(old, staysPut ? { ...row, p: old.p } : row) : row);
    }
    this.rows = [...byKey.values()];
  }

  remove(matches) {
    for (const row of this.rows.filter(matches)) this.deleted.add(this.keyOf(row));
    this.rows = this.rows.filter((row) => !matches(row));
    this.lowestVersion += 5;
  }

  /** One line per row, sorted, with the values of today's columns. `keyedBy` says how the rows name them. */
  lines(rows = this.rows, keyedBy = 'id') {
    return rows.map((row) => JSON.stringify(this.columns.map((column) => plain(row[column[keyedBy]] ?? null)))).sort();
  }
}
