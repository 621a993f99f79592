// Several real processes on one table.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { after, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { seeded } from '../simulation/random.ts';
import { projectPath } from '../support/folders.ts';
import { openLake } from '../support/lake.ts';

const { lake, warehouse, home } = await openLake();
let lostRaces = 0;

function startWriter() {
  const script = projectPath('test/support/writer-process.ts');
  const child = spawn(process.execPath, ['--import', 'tsx', script, warehouse, home]);
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const writer = {
    child,
    warnings: '',
    /** The answer, or `dead`. */
    async run(sql) {
      child.stdin.write(`${sql}\n`);
      for (;;) {
        const { value = 'dead' } = await lines.next();
        if (value !== 'lost') return value;
        lostRaces++;
      }
    },
  };
  child.stderr.on('data', (text) => {
    writer.warnings += text;
  });
  return writer;
}

const writers = [startWriter(), startWriter(), startWriter()];
after(() => {
  for (const { child } of writers) child.stdin.end();
});

const numbers = (count) => Array.from({ length: count }, (_, i) => i);
const pairsOf = async (name) => (await lake.query(`SELECT k, n FROM ${name} ORDER BY k, n`)).map(({ k, n }) => [k, n]);

const KEY = ', PRIMARY KEY (k) NOT ENFORCED';
const SUM = "'merge-engine' = 'aggregation', 'fields.n.aggregate-function' = 'sum'";
const BUSY =
  "'num-sorted-run.compaction-trigger' = '3', 'snapshot.num-retained.min' = '25', 'snapshot.num-retained.max' = '25'";
const ROUNDS = 8;

/** Every writer runs its statements while the others do, and more rounds follow until one has lost a race. */
async function race(statementsOf) {
  await Promise.all(writers.map((writer) => writer.run('SELECT 1')));
  const before = lostRaces;
  let rounds = 0;
  for (; rounds < ROUNDS || (lostRaces === before && rounds < 200); rounds += ROUNDS) {
    const runs = writers.map(async (writer, w) => {
      for (const round of numbers(ROUNDS)) {
        for (const sql of statementsOf(w, rounds + round)) assert.equal(await writer.run(sql), 'ok', sql);
      }
    });
    await Promise.allSettled(runs);
    await Promise.all(runs);
  }
  assert.ok(lostRaces > before);
  assert.deepEqual(
    writers.map((writer) => writer.warnings),
    ['', '', ''],
  );
  return rounds;
}

const compactions = (name, w, round) =>
  w === 0 && round % 3 === 2 ? [`CALL sys.compact(\`table\` => 'default.${name}')`] : [];

for (const [name, key, options] of [
  ['appended', '', "'compaction.min.file-num' = '2'"],
  ['fixed', KEY, `${SUM}, 'bucket' = '2'`],
  ['dynamic_buckets', KEY, `${SUM}, 'bucket' = '-1', 'dynamic-bucket.target-row-num' = '3'`],
  ['vectors', KEY, `${SUM}, 'deletion-vectors.enabled' = 'true', 'changelog-producer' = 'lookup'`],
]) {
  test(`racing writers, compaction and expiry keep every row exactly once: ${name}`, async () => {
    await lake.query(`CREATE TABLE ${name} (k INT, n INT${key}) WITH (${options}, ${BUSY})`);
    const rounds = await race((w, round) => [
      `INSERT INTO ${name} VALUES (${round}, ${10 ** w}), (-1, 1)`,
      ...compactions(name, w, round),
    ]);
    const expected = key
      ? [[-1, 3 * rounds], ...numbers(rounds).map((k) => [k, 111])]
      : [...numbers(3 * rounds).map(() => [-1, 1]), ...numbers(rounds).flatMap((k) => [1, 10, 100].map((n) => [k, n]))];
    assert.deepEqual(await pairsOf(name), expected);
  });
}

for (const [name, key, options] of [
  ['keyed_counter', KEY, "'bucket' = '1'"],
  ['keyed_marked_counter', KEY, "'deletion-vectors.enabled' = 'true'"],
  ['rewritten_counter', '', "'bucket' = '-1'"],
  ['marked_counter', '', "'deletion-vectors.enabled' = 'true'"],
]) {
  test(`racing updates lose none of each other: ${name}`, async () => {
    await lake.query(`CREATE TABLE ${name} (k INT, n INT${key}) WITH (${options}, ${BUSY})`);
    await lake.query(`INSERT INTO ${name} VALUES (1, 0), (2, 0)`);
    const rounds = await race((w, round) => [
      `UPDATE ${name} SET n = n + 1 WHERE k = 1`,
      ...compactions(name, w, round),
    ]);
    assert.deepEqual(await pairsOf(name), [
      [1, 3 * rounds],
      [2, 0],
    ]);
  });
}

test('a killed writer leaves all of a statement or none, and the others carry on', async () => {
  await lake.query(`CREATE TABLE killed (k INT, n INT${KEY}) WITH (${SUM}, 'bucket' = '2', ${BUSY})`);
  const insert = 'INSERT INTO killed VALUES (1, 1), (2, 1), (3, 1)';
  const total = async () => {
    const counts = (await pairsOf('killed')).map(([, n]) => n);
    assert.deepEqual(counts, [counts[0], counts[0], counts[0]]);
    return counts[0];
  };
  await lake.query(insert);
  assert.equal(await writers[0].run(`die before\n${insert}`), 'dead');
  assert.equal(await total(), 1);
  assert.equal(await writers[1].run(`die after\n${insert}`), 'dead');
  assert.equal(await total(), 2);

  writers[2].child.stdin.on('error', (error) => assert.equal(error.code, 'EPIPE'));
  const killing = setTimeout(300).then(() => writers[2].child.kill('SIGKILL'));
  let acknowledged = 2;
  while ((await writers[2].run(insert)) === 'ok') acknowledged++;
  await killing;
  const found = await total();
  assert.ok(found === acknowledged || found === acknowledged + 1);
  await lake.query(insert);
  await lake.query("CALL sys.compact(`table` => 'default.killed')");
  assert.equal(await total(), found + 1);
});

test('eight writers on the same keys, killed at random, commit each acknowledged write once and whole', async () => {
  await lake.query(`CREATE TABLE crowded (k INT, n BIGINT${KEY}) WITH (${SUM}, 'bucket' = '2', ${BUSY})`);
  const { below } = seeded(Number(process.env.CRASH_SEED ?? 0));
  const crowd = numbers(8).map(startWriter);
  await Promise.all(crowd.map((writer) => writer.run('SELECT 1')));
  // Each writer has seven bits of every key's sum to itself.
  const unit = (w) => 128n ** BigInt(w);
  const before = lostRaces;
  const acknowledged = await Promise.all(
    crowd.map(async (writer, w) => {
      const insert = `INSERT INTO crowded VALUES ${numbers(4).map((k) => `(${k}, ${unit(w)})`)}`;
      const [calm, delay] = [2 + below(8), below(150)];
      writer.child.stdin.on('error', (error) => assert.equal(error.code, 'EPIPE'));
      for (let count = 0; ; count++) {
        if (count === calm) setTimeout(delay).then(() => writer.child.kill('SIGKILL'));
        const answer = await writer.run(insert);
        if (answer === 'dead') return count;
        assert.equal(answer, 'ok');
      }
    }),
  );
  assert.ok(lostRaces > before);
  const sums = (await pairsOf('crowded')).map(([, n]) => n);
  assert.deepEqual(sums, Array(4).fill(sums[0]));
  for (const [w, count] of acknowledged.entries()) {
    const found = Number((sums[0] / unit(w)) % 128n);
    assert.ok(found === count || found === count + 1, `writer ${w} has ${found} of ${count}`);
  }
  for await (const { findings } of lake.doctor('crowded')) assert.deepEqual(findings, []);
});
