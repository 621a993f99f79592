// Jobs downstream of a table of each kind, through a random history: they equal the batch query, or stop and say why.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openStreamingLake } from '../support/streaming-lake.ts';
import { chance, Model } from './model.ts';
import { PROFILES } from './profiles.ts';
import { createTable, randomStep } from './steps.ts';

const seed = Number(process.env.MODEL_SEED ?? 0);
const STRIDE = Number(process.env.MODEL_STRIDE ?? 35);
const LENGTH = 14;

/** The first read takes a few rows at a time. */
const T = "t /*+ OPTIONS('source.split.target-size' = '2 kb') */";

function jobsFor({ profile, columns }) {
  const key = profile.key.length > 0 ? `, PRIMARY KEY (${profile.key.join(', ')}) NOT ENFORCED` : '';
  const copy = `k ${columns[0].type}, p STRING, v INT${key}`;
  return [
    { sink: 'copied', columns: copy, query: `SELECT k, p, v FROM ${T} WHERE v <> 3` },
    {
      sink: 'counted',
      columns: 'v INT PRIMARY KEY NOT ENFORCED, n BIGINT',
      query: `SELECT v, COUNT(*) FROM ${T} GROUP BY v`,
    },
  ];
}

for (const [i, profile] of PROFILES.entries()) {
  if ((i + seed) % STRIDE !== 0) continue;
  test(`jobs follow a random history: ${profile.name}`, async () => {
    const { lake, rows, catchUp } = await openStreamingLake();
    const model = new Model(profile, chance(seed * 1000 + i), 1);
    const jobs = jobsFor(model);
    const script = [createTable(model), ...jobs.map(({ sink, columns }) => `CREATE TABLE ${sink} (${columns})`)];
    await lake.query(script.join(';'));
    const onlyGrows = profile.key.length === 0 || profile.name.startsWith('first-row');
    for (let number = 0; number < LENGTH; number++) {
      script.push(randomStep(model, number));
      await lake.query(script.at(-1));
      if (number < LENGTH - 1 && !model.random.oneIn(3)) continue;
      script.push('-- the jobs run');
      for (const { sink, query } of jobs) {
        await catchUp(`INSERT INTO ${sink} ${query}`).catch(async (error) => {
          if (!onlyGrows || !/cannot take rows back/.test(error.message)) throw error;
          await lake.query(`TRUNCATE TABLE ${sink}`);
          await catchUp(`INSERT INTO ${sink} ${query}`, { fresh: true });
        });
        assert.deepEqual(
          await rows(`SELECT * FROM ${sink}`),
          await rows(query),
          `${sink} after\n${script.join(';\n')}`,
        );
      }
    }
  });
}
