// Random transactions and DDL on the database `shop`.
import { setTimeout } from 'node:timers/promises';
import { chance } from '../../model/model.ts';

const ROWS = 1000;
const WORDS = ['a', 'A', 'á', 'b', 'Z', '_', 'ß', '😀'];

const SCHEMA = `
  DROP DATABASE IF EXISTS shop; CREATE DATABASE shop; USE shop;
  CREATE TABLE accounts (id INT PRIMARY KEY, balance INT NOT NULL);
  CREATE TABLE events (kind INT NOT NULL, note VARCHAR(9));
  CREATE TABLE items (id INT PRIMARY KEY, epoch INT NOT NULL, c0 SMALLINT);
  CREATE TABLE payments (id INT PRIMARY KEY, payer INT NOT NULL, amount INT NOT NULL);
  CREATE TABLE shard_0 (id INT PRIMARY KEY, region INT NOT NULL, units INT);
  CREATE TABLE shard_1 LIKE shard_0;
  CREATE TABLE tags (word VARCHAR(9), n INT, uses INT, PRIMARY KEY (word, n));
  CREATE TEMPORARY TABLE numbers
    WITH RECURSIVE r(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM r WHERE n < ${ROWS - 1}) SELECT n FROM r;
  INSERT INTO accounts SELECT n, 0 FROM numbers;
  INSERT INTO events SELECT n % 7, NULL FROM numbers;
  INSERT INTO items SELECT n, 0, n FROM numbers;
  INSERT INTO payments SELECT n, n % 50, n FROM numbers;
  INSERT INTO shard_0 SELECT n, n % 3, n FROM numbers WHERE n % 2 = 0;
  INSERT INTO shard_1 SELECT n, n % 3, n FROM numbers WHERE n % 2 = 1;
  INSERT INTO tags SELECT ELT(n % ${WORDS.length} + 1, ${WORDS.map((word) => `'${word}'`)}), n, 0 FROM numbers;
  DROP TEMPORARY TABLE numbers`;

/** Statements on the tables whose columns never change. */
function steadyChange({ below, pick }) {
  const [id, other, small] = [below(ROWS * 1.2), below(ROWS * 1.2), below(9)];
  const shard = `shard_${id % 2}`;
  return pick([
    `UPDATE accounts SET balance = balance + IF(id = ${id % ROWS}, ${small}, -${small}) WHERE id IN (${id % ROWS}, ${(id + 1 + small * 99) % ROWS})`,
    `INSERT INTO events VALUES (${small}, NULL), (${small}, NULL), (${small}, '${pick(WORDS)}')`,
    `REPLACE INTO payments VALUES (${id}, ${other % 60}, ${other})`,
    `UPDATE payments SET amount = amount + ${small}, payer = payer + ${small % 2} WHERE id BETWEEN ${id} AND ${id + 40}`,
    `DELETE FROM payments WHERE id = ${id}`,
    `REPLACE INTO ${shard} VALUES (${id}, ${small % 3}, ${other})`,
    `DELETE FROM ${shard} WHERE id = ${id}`,
    `INSERT INTO tags VALUES ('${pick(WORDS)}', ${id}, 0) ON DUPLICATE KEY UPDATE uses = uses + 1`,
    `UPDATE IGNORE tags SET word = '${pick(WORDS)}', n = ${pick([id, other])} WHERE n = ${id}`,
    `DELETE FROM tags WHERE n = ${id}`,
  ]);
}

/** The table `items`, whose every write notes the `epoch`: the number of schema changes so far. */
class Items {
  epoch = 0;
  /** By name, the epoch in which a column came. */
  since = new Map([['c0', 0]]);
  /** By name, the epoch in which a column was dropped or renamed. */
  until = new Map();
  /** The columns that older rows have values in, although no row event says so. */
  filledUnseen = new Set();
  truncated = 0;
  /** Tables that came while the jobs ran, and have not been dropped. */
  extras = new Set();

  constructor(private readonly random) {}

  write() {
    const { below, pick } = this.random;
    const id = below(ROWS * 1.2);
    const values = [
      `epoch = ${this.epoch}`,
      ...[...this.since.keys()].map((name) => `${name} = ${pick([below(99), 'NULL'])}`),
    ];
    const extra = pick([...this.extras]);
    return pick([
      `REPLACE INTO items SET id = ${id}, ${values}`,
      `UPDATE items SET ${values} WHERE id BETWEEN ${id} AND ${id + below(30)}`,
      `UPDATE IGNORE items SET id = ${below(ROWS * 1.2)}, ${values} WHERE id = ${id}`,
      `DELETE FROM items WHERE id = ${id}`,
      ...(extra ? [`REPLACE INTO ${extra} VALUES (${id % 20}, ${id})`] : []),
    ]);
  }

  change() {
    const { pick, oneIn } = this.random;
    const epoch = ++this.epoch;
    const [name, old, extra] = [`c${epoch}`, pick([...this.since.keys()]), pick([...this.extras])];
    const retire = () => this.until.set(old, epoch) && this.since.delete(old);
    const add = () => {
      this.since.set(name, epoch);
      if (oneIn(3)) this.filledUnseen.add(name);
      return `ADD ${name} SMALLINT DEFAULT ${this.filledUnseen.has(name) ? 7 : 'NULL'} ${pick(['', 'FIRST', 'AFTER id'])}`;
    };
    const rename = () => {
      this.since.set(name, epoch);
      if (this.filledUnseen.has(old)) this.filledUnseen.add(name);
      return retire() && `RENAME COLUMN ${old} TO ${name}`;
    };
    const clauses = [
      add,
      add,
      rename,
      () => retire() && `DROP ${old}`,
      () => `MODIFY ${old} BIGINT ${pick(['', 'FIRST'])}`,
    ];
    const alter = () => `ALTER TABLE items ${old ? pick(clauses)() : add()}`;
    const swap = () => {
      const copied = ['id', 'epoch', ...this.since.keys()];
      return `CREATE TABLE _items_gho LIKE items; ALTER TABLE _items_gho ${add()};
        INSERT INTO _items_gho (${copied}) SELECT ${copied} FROM items;
        RENAME TABLE items TO _items_del, _items_gho TO items; DROP TABLE _items_del`;
    };
    const truncate = () => {
      this.truncated = epoch;
      return 'TRUNCATE items';
    };
    const create = () =>
      this.extras.add(`extra_${epoch}`) &&
      `CREATE TABLE extra_${epoch} ${pick(['LIKE accounts', '(PRIMARY KEY (id)) SELECT * FROM accounts LIMIT 9'])}`;
    const drop = () => (this.extras.delete(extra) ? `DROP TABLE ${extra}` : create());
    return pick([alter, alter, alter, alter, swap, create, drop, oneIn(3) ? truncate : () => 'FLUSH BINARY LOGS'])();
  }
}

function transaction({ below, pick }, statement) {
  const some = () => Array.from({ length: 1 + below(4) }, statement).join('; ');
  const ending = pick(['COMMIT', 'COMMIT', 'COMMIT', 'ROLLBACK', `SAVEPOINT s; ${some()}; ROLLBACK TO s; COMMIT`]);
  return `SET binlog_transaction_compression = ${pick(['ON', 'OFF'])}; BEGIN; ${some()}; ${ending}`;
}

/** Fills the database and keeps changing it. `stop` gives the history of `items`. */
export async function startWorkload(mysql, seed) {
  await mysql.query(SCHEMA);
  let isStopped = false;
  let allowed = 0;
  const keepRunning = async (random, next) => {
    const connection = await mysql.connect();
    await connection.query('USE shop');
    for (; !isStopped; await setTimeout(random.below(60))) {
      await connection.query(next()).catch((error) => {
        if (error.code !== 'ER_LOCK_DEADLOCK') throw error;
      });
    }
    await connection.end();
  };
  const [first, second, third] = [0, 1, 2].map((writer) => chance(seed * 3 + writer));
  const items = new Items(third);
  const writers = Promise.all([
    ...[first, second].map((random) => keepRunning(random, () => transaction(random, () => steadyChange(random)))),
    keepRunning(third, () =>
      items.epoch < allowed && third.oneIn(8) ? items.change() : transaction(third, () => items.write()),
    ),
  ]);
  return {
    /** They are rationed, as each costs a job a step, and a busy machine would never catch up. */
    allowSchemaChange: () => allowed++,
    async stop() {
      isStopped = true;
      await writers;
      return items;
    },
  };
}
