import assert from 'node:assert/strict';
import { chance, Model } from './model.ts';
import { Replica } from './replica.ts';
import { createTable, randomStep } from './steps.ts';

async function checkLookup(lake, model) {
  const wanted = [model.randomRow(), model.randomRow(), ...model.rows.slice(0, 2)];
  const keys = wanted.map((row) => Object.fromEntries(model.profile.key.map((id) => [id, row[id]])));
  const found = await (await lake.table('t')).getMany(keys);
  const expected = wanted.map((key) => model.rows.find((row) => model.keyOf(row) === model.keyOf(key)));
  assert.deepEqual(
    found.map((row) => row && model.lines([row], 'name')),
    expected.map((row) => row && model.lines([row])),
  );
}

/** Runs one seeded history on a new table `t`, through either lake. A failure prints the script that leads to it. */
export async function checkHistory({ lakes, warehouse }, profile, seed, { length, scale = 1 }) {
  const model = new Model(profile, chance(seed), scale);
  const { random } = model;
  const script = [];
  const run = (sql) => {
    script.push(sql);
    return random.pick(lakes).query(sql);
  };
  const expect = async (sql, expected, lines = (rows) => model.lines(rows, 'name')) => {
    assert.deepEqual(lines(await run(sql)), expected);
    script.pop();
  };
  const newReplicas = () => Replica.allFor(model, `${warehouse}/default.db/t`);
  let replicas = newReplicas();
  const tags = [];

  try {
    await run('DROP TABLE IF EXISTS t');
    await run(createTable(model));
    for (let number = 0; number < length; number++) {
      const tag = tags.at(-1);
      // A rollback past a rescale leaves partitions that take no writes.
      if (tag && random.oneIn(10) && !script.slice(tag.step).some((sql) => sql.includes('rescale'))) {
        await run(`CALL sys.rollback_to('default.t', 'tag${tags.length - 1}')`);
        model.rows = tag.rows.map((row) => Object.fromEntries(model.columns.map(({ id }) => [id, row[id] ?? null])));
        for (const { source } of replicas) await run(`CALL sys.reset_consumer('default.t', '${source}')`);
        replicas = newReplicas();
      } else {
        await run(randomStep(model, number));
      }
      await expect('SELECT * FROM t', model.lines());
      const { sql, matches } = model.randomCondition();
      if (random.oneIn(3)) {
        await expect(`SELECT COUNT(*) AS n FROM t WHERE ${sql}`, model.rows.filter(matches).length, ([{ n }]) =>
          Number(n),
        );
      } else {
        await expect(`SELECT * FROM t WHERE ${sql}`, model.lines(model.rows.filter(matches)));
      }
      if (profile.key.length > 0) await checkLookup(random.pick(lakes), model);
      for (const replica of replicas) {
        await replica.catchUp();
        assert.deepEqual({ [replica.source]: model.lines(replica.rows) }, { [replica.source]: model.lines() });
      }
      if (random.oneIn(8)) {
        await run(`CALL sys.create_tag('default.t', 'tag${tags.length}')`);
        tags.push({ step: script.length, rows: [...model.rows] });
      }
    }
    await run("CALL sys.expire_snapshots(`table` => 'default.t', retain_max => 1, retain_min => 1)");
    await expect('SELECT COUNT(*) AS n FROM t', model.rows.length, ([{ n }]) => Number(n));
    await expect('SELECT * FROM t', model.lines());
    const lastingValues = (rows) => rows.map(({ k, p, v }) => `${k} ${p} ${v}`).sort();
    for (const [i, { rows }] of tags.entries()) {
      const sql = `SELECT k, p, v FROM t /*+ OPTIONS('scan.tag-name' = 'tag${i}') */`;
      await expect(sql, lastingValues(rows), lastingValues);
    }
  } catch (cause) {
    throw new Error(`${profile.name}, seed ${seed}: ${cause.message}\n${script.join(';\n')};`, { cause });
  }
}
