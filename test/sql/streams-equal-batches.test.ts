// For random queries and changes, with crashes in between, a stream ends with what the batch query gives.
// STREAM_SEEDS=100-2000 tries other seeds.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { changeFeeds, Dice, newFeeds, randomQuery } from '../support/random-streams.ts';
import { batchRows, Run, sinkOf } from '../support/streams.ts';

const [first, last] = (process.env.STREAM_SEEDS ?? '1-40').split('-').map(Number);
const COLUMNS = 'a INT, b INT, s STRING';

async function check(seed) {
  const dice = new Dice(seed);
  const feeds = newFeeds();
  const key = dice.pick(['a'], ['a'], ['a', 's'], ['a', 'b', 's']);
  const into = dice.pick(undefined, sinkOf(COLUMNS, key), sinkOf(COLUMNS, [], { accepts: 'changelog' }));
  const sql = randomQuery(dice, 1 + dice.below(3), !into);
  const run = new Run(sql, feeds, { into });
  const story = `${sql}\ninto ${JSON.stringify([into?.sink, into?.target.primaryKey])}`;
  try {
    for (let round = 0; round < 6; round++) {
      changeFeeds(dice, feeds, round);
      if (dice.below(6) === 0) await run.step({ lost: true });
      await run.step();
      if (dice.below(6) === 0) await run.crash();
    }
    await run.finish();
  } catch (error) {
    throw new Error(`${error.message}\n${story}`, { cause: error });
  }
  const expected = await batchRows(sql, feeds);
  if (into?.sink.accepts !== 'upserts') return assert.deepEqual(run.rows, expected, story);
  // Of the rows that share a key, the sink holds one.
  const keys = (rows) =>
    [...new Set(rows.map((row) => JSON.stringify(key.map((name) => JSON.parse(row)['abs'.indexOf(name)]))))].sort();
  assert.deepEqual(keys(run.rows), keys(expected), story);
  assert.deepEqual(
    run.rows.filter((row) => !expected.includes(row)),
    [],
    story,
  );
}

for (let seed = first; seed <= last; seed++) test(`seed ${seed}`, () => check(seed));
