import fc from 'fast-check';
import type { MysqlServer } from './mysql.ts';

const WORDS = ['a', 'A', 'b', 'B', 'á', 'Z', 'z', '_', 'ß', 'ss', '0', ' ', '\t', 'é', 'E'];

/** Tables with each kind of key, and how a number becomes a key of that table. */
export const KEYED_TABLES = {
  whole: { key: 'k INT, PRIMARY KEY (k)', of: (n) => [n - 150] },
  skewed: { key: 'k BIGINT UNSIGNED, PRIMARY KEY (k)', of: (n) => [n % 7 ? n : String(2n ** 64n - BigInt(n) - 1n)] },
  caseless: { key: 'k VARCHAR(9) COLLATE utf8mb4_0900_ai_ci, PRIMARY KEY (k)', of: (n) => [word(n)] },
  padded: { key: 'k CHAR(9) COLLATE utf8mb4_0900_as_cs, PRIMARY KEY (k)', of: (n) => [word(n)] },
  paired: { key: 'k VARCHAR(9) CHARSET latin1, j INT, PRIMARY KEY (k, j)', of: (n) => [word(n % 15), n] },
  backward: { key: 'k INT, j INT, PRIMARY KEY (k DESC, j)', of: (n) => [n % 30, n] },
  labelled: { key: "k ENUM('z', 'a'), j INT, PRIMARY KEY (k, j)", of: (n) => [n % 2 ? 'z' : 'a', n] },
  keyless: { key: 'k INT', of: (n) => [n % 40] },
};

function word(n: number): string {
  return n < WORDS.length ? WORDS[n] : word(Math.floor(n / WORDS.length) - 1) + WORDS[n % WORDS.length];
}

const KEYS = 400;

export async function createKeyedTables(mysql: MysqlServer, database: string) {
  await mysql.query(`CREATE DATABASE ${database}`);
  for (const [name, { key, of }] of Object.entries(KEYED_TABLES)) {
    await mysql.query(`CREATE TABLE ${database}.${name} (v INT, ${key})`);
    const rows = Array.from({ length: KEYS * 0.75 }, (_, n) => [0, ...of(n)]);
    await mysql.query(`INSERT IGNORE INTO ${database}.${name} VALUES ?`, [rows]);
  }
}

const change = fc.record({
  table: fc.constantFrom(...Object.keys(KEYED_TABLES)),
  action: fc.constantFrom('insert', 'update', 'move', 'delete'),
  from: fc.nat(KEYS),
  to: fc.nat(KEYS),
});

/** Runs random transactions without a pause, until the function that it returns is called. */
export function startWriters(mysql: MysqlServer, database: string, seed: number, count = 3) {
  let isStopped = false;
  const writers = Array.from({ length: count }, async (_, writer) => {
    const connection = await mysql.connect();
    const transactions = fc.sample(fc.array(change, { minLength: 1, maxLength: 5 }), {
      seed: seed * count + writer,
      numRuns: 1000,
      unbiased: true,
    });
    for (let i = 0; !isStopped; i++) {
      const statements = transactions[i % transactions.length].map(({ table, action, from, to }) => {
        const [name, { of }] = [`${database}.${table}`, KEYED_TABLES[table]];
        const key = (n, separator) =>
          of(n)
            .map((value, j) => `${'kj'[j]} = ${connection.escape(value)}`)
            .join(separator);
        if (action === 'insert') return `INSERT IGNORE INTO ${name} SET v = ${i % 3}, ${key(from, ', ')}`;
        const where = `WHERE ${key(from, ' AND ')} LIMIT 1`;
        if (action === 'delete') return `DELETE FROM ${name} ${where}`;
        return `UPDATE IGNORE ${name} SET ${action === 'move' ? key(to, ', ') : 'v = v + 1'} ${where}`;
      });
      await connection.query(`BEGIN; ${statements.join('; ')}; COMMIT`).catch((error) => {
        if (error.code !== 'ER_LOCK_DEADLOCK') throw error;
      });
    }
    await connection.end();
  });
  return async () => {
    isStopped = true;
    await Promise.all(writers);
  };
}
