import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Lake } from '../index.ts';
import { write } from './output.ts';
import type { LakeFlags } from './program.ts';
import { runScript } from './run-script.ts';
import { counted, duration, styled } from './terminal-text.ts';
import { interruption, withLake } from './with-lake.ts';

const SETUP = `
CREATE TEMPORARY TABLE numbers (n BIGINT) WITH (
  'connector' = 'datagen', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '1000000');
CREATE TEMPORARY TABLE bookings_csv (id BIGINT, port STRING, status STRING, fare DECIMAL(8, 2))
  WITH ('connector' = 'filesystem', 'path' = '\${input}', 'format' = 'csv');
INSERT INTO bookings_csv
SELECT n, ARRAY['Oban', 'Mallaig', 'Ullapool', 'Scrabster'][CAST(MOD(n * n, 7919) % 4 + 1 AS INT)], 'booked',
  CAST(MOD(n * 7919, 9000) / 100.0 + 10 AS DECIMAL(8, 2))
FROM numbers;`;

const STEPS: readonly (readonly [story: string, sql: string])[] = [
  [
    'A table with a primary key, stored as Apache Paimon stores it.',
    `CREATE TABLE bookings (
  id BIGINT, port STRING, status STRING, fare DECIMAL(8, 2),
  PRIMARY KEY (id) NOT ENFORCED
);`,
  ],
  ['Load a million lines of CSV, in one durable commit.', 'INSERT INTO bookings SELECT * FROM bookings_csv;'],
  [
    'Upsert: a new row replaces the row with its key, and no file is rewritten.',
    "INSERT INTO bookings\nSELECT id, port, 'sailed', fare FROM bookings WHERE MOD(id, 10) = 0;",
  ],
  ['Delete by any condition.', "DELETE FROM bookings WHERE port = 'Scrabster' AND fare < 12;"],
  [
    'A query merges the three commits.',
    'SELECT status, COUNT(*) AS bookings, SUM(fare) AS fares\nFROM bookings GROUP BY status ORDER BY status;',
  ],
  [
    'The past is still there.',
    `SELECT id, earlier.status AS at_first, latest.status AS at_present
FROM bookings /*+ OPTIONS('scan.snapshot-id' = '1') */ AS earlier
JOIN bookings AS latest USING (id)
WHERE id IN (9, 10) ORDER BY id;`,
  ],
];

/** The demo writes only to a database that it has made itself. */
async function newDatabase(lake: Lake): Promise<string> {
  const { databases } = await lake.names();
  let name = 'demo';
  for (let n = 2; databases.includes(name); n++) name = `demo_${n}`;
  await lake.query(`CREATE DATABASE ${name}; USE ${name}`);
  return name;
}

export async function demoCommand(flags: LakeFlags): Promise<void> {
  const signal = interruption();
  const input = await mkdtemp(join(tmpdir(), 'lochan-demo-'));
  const tour = async (lake: Lake): Promise<void> => {
    const database = await newDatabase(lake);
    await lake.query(SETUP, { signal });
    for (const [story, text] of STEPS) {
      await write(`${styled(`-- ${story}`, 'green')}\n${styled(text, 'bold')}\n`);
      await runScript(
        lake,
        { text },
        {
          format: 'table',
          signal,
          finished: (result, millis) =>
            write(
              `${styled(`${result.kind === 'count' ? `${counted(result.count, 'row')} in ` : ''}${duration(millis)}`, 'dim')}\n\n`,
            ),
        },
      );
    }
    await write(`The table is ${database}.bookings in ${flags.warehouse}, where Flink and Spark can read and write it too.
Open it with \`lochan sql\`, load your own data with \`lochan load FILE TABLE --key id\`,
and remove it with \`DROP DATABASE ${database} CASCADE\`.\n`);
  };
  await withLake(flags, tour, { input }).finally(() => rm(input, { recursive: true, force: true }));
}
