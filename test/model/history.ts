import assert from 'node:assert/strict';
import { chance, Model } from './model.ts';
import { Replica } from './replica.ts';
import { createTable, randomStep } from './steps.ts';

/** Runs one seeded history on a new table `t`, through either lake. A failure prints the script that leads to it. */
export async function checkHistory({ lakes, warehouse }, profile, seed, length) {
  const model = new Model(profile, chance(seed));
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
  const replicas = Replica.allFor(model, `${warehouse}/default.db/t`);
  const tags = [];

  try {
    await run('DROP TABLE IF EXISTS t');
    await run(createTable(model));
    for (let number = 0; number < length; number++) {
      await run(randomStep(model, number));
      await expect('SELECT * FROM t', model.lines());
      const { sql, matches } = model.randomCondition();
      if (random.oneIn(3)) {
        await expect(`SELECT COUNT(*) AS n FROM t WHERE ${sql}`, model.rows.filter(matches).length, ([{ n }]) =>
          Number(n),
        );
      } else {
        await expect(`SELECT * FROM t WHERE ${sql}`, model.lines(model.rows.filter(matches)));
      }
      for (const replica of replicas) {
        await replica.catchUp();
        assert.deepEqual({ [replica.source]: model.lines(replica.rows) }, { [replica.source]: model.lines() });
      }
      if (random.oneIn(8)) {
        await run(`CALL sys.create_tag('default.t', 'tag${tags.length}')`);
        tags.push(model.rows.map(({ k, p, v }) => `${k} ${p} ${v}`).sort());
      }
    }
    await run("CALL sys.expire_snapshots(`table` => 'default.t', retain_max => 1, retain_min => 1)");
    await expect('SELECT COUNT(*) AS n FROM t', model.rows.length, ([{ n }]) => Number(n));
    await expect('SELECT * FROM t', model.lines());
    for (const [i, expected] of tags.entries()) {
      const sql = `SELECT k, p, v FROM t /*+ OPTIONS('scan.tag-name' = 'tag${i}') */`;
      await expect(sql, expected, (rows) => rows.map(({ k, p, v }) => `${k} ${p} ${v}`).sort());
    }
  } catch (cause) {
    throw new Error(`${profile.name}, seed ${seed}: ${cause.message}\n${script.join(';\n')};`, { cause });
  }
}
