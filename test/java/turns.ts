import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { checkStep, describeMismatch } from '../../scripts/conformance/run.ts';
import { projectPath, scratchFolder } from '../support/folders.ts';
import { needsJava, runOnJava } from '../support/java.ts';
import { openLake } from '../support/lake.ts';

/** A table that Java and Lochan share. Its statements call it `t`. */
export interface SharedTable {
  name: string;
  create: string;
  /** Who creates it and writes first. */
  creator?: 'Java';
  /** The statements of a round of writing. Each turn has two rounds. */
  write(round: number, writer: 'Java' | 'Lochan'): string[];
  /** Java refuses `sys.compact` for it, and compacts it only while writing. */
  javaRefusesCompact?: boolean;
  /** Must give at least one row. */
  read: string;
}

const TURNS = ['Lochan', 'Java', 'Lochan', 'Java'] as const;

/** A turn compacts what the other left, and leaves something for the other to compact. */
function statementsOf(table: SharedTable, turn: number) {
  const firstTurn = TURNS.indexOf(table.creator ?? 'Lochan');
  if (turn < firstTurn) return { reads: [], changes: [] };
  const [first, second] = [2 * turn, 2 * turn + 1].map((round) => table.write(round, TURNS[turn]));
  const named = (statements) => statements.map((sql) => sql.replace(/\bt\b/g, table.name));
  if (turn === firstTurn) return { reads: [], changes: named([table.create, ...first, ...second]) };
  const refused = table.javaRefusesCompact && TURNS[turn] === 'Java';
  const compaction = refused ? [] : ["CALL sys.compact(`table` => 'default.t')"];
  return { reads: named([table.read]), changes: named([...first, ...compaction, ...second]) };
}

/**
 * Declares a test for each table: Java and Lochan take turns to write and compact it, with one JVM for each of Java's
 * turns. Before and after each of those, both must read the same. Two readers can agree on a badly written table, so a
 * twin that only Lochan writes must read the same as well.
 */
export function takeTurns(title: string, tables: SharedTable[], { setUp = [], goldenTables = [] } = {}) {
  const faults = new Map(tables.map((table) => [table, []]));
  const comparisons = new Map(tables.map((table) => [table, 0]));

  async function open() {
    const warehouse = scratchFolder();
    for (const name of goldenTables) {
      const folder = join('default.db', name);
      cpSync(projectPath('test/golden/warehouse', folder), join(warehouse, folder), { recursive: true });
    }
    const { lake } = await openLake({ warehouse });
    for (const sql of setUp) await lake.query(sql);
    return { lake, warehouse };
  }

  async function check(table, lake, step, who) {
    const mismatch = await checkStep(lake, step);
    if (mismatch) faults.get(table).push(describeMismatch(who, mismatch));
  }

  const onLochan = (table, lake, sql, who) => check(table, lake, { sql, line: 0, answer: { kind: 'done' } }, who);

  async function javaTurn(turn, shared, twin) {
    const plans = tables.map((table) => {
      const { reads, changes } = statementsOf(table, turn);
      return { table, reads, changes, all: [...reads, ...changes, table.read.replace(/\bt\b/g, table.name)] };
    });
    // What Lochan reads before Java's turn is asked afterwards, of a copy.
    const copy = scratchFolder();
    cpSync(shared.warehouse, copy, { recursive: true });
    const earlier = await openLake({ warehouse: copy });
    const steps = (await runOnJava(shared.warehouse, [...setUp, ...plans.flatMap(({ all }) => all)])).slice(
      setUp.length,
    );
    for (const { table, reads, changes, all } of plans) {
      const own = steps.splice(0, all.length);
      const failed = own.find(({ answer }) => answer.kind === 'failure');
      if (failed) {
        faults.get(table).push(`turn ${turn}, Java failed on ${failed.sql}\n    ${failed.answer.message}`);
        continue;
      }
      const compare = async (step, lake, when) => {
        assert.notEqual(step.answer.rows.length, 0, `${table.name} is empty`);
        await check(table, lake, step, `${when} turn ${turn}, Lochan against Java`);
        await check(table, twin.lake, step, `${when} turn ${turn}, the twin against Java`);
        comparisons.set(table, comparisons.get(table) + 1);
      };
      if (reads.length > 0) await compare(own[0], earlier.lake, 'before');
      for (const sql of changes) await onLochan(table, twin.lake, sql, `turn ${turn}, the twin`);
      await compare(own.at(-1), shared.lake, 'after');
    }
  }

  describe(title, () => {
    before(async () => {
      if (needsJava.skip) return;
      const [shared, twin] = [await open(), await open()];
      for (const [turn, writer] of TURNS.entries()) {
        if (writer === 'Java') {
          await javaTurn(turn, shared, twin);
          continue;
        }
        for (const table of tables) {
          for (const sql of statementsOf(table, turn).changes) {
            await onLochan(table, shared.lake, sql, `turn ${turn}, Lochan`);
            await onLochan(table, twin.lake, sql, `turn ${turn}, the twin`);
          }
        }
      }
    });
    for (const table of tables) {
      test(table.name, needsJava, () => {
        const [first] = faults.get(table);
        if (first) assert.fail(first);
        assert.equal(comparisons.get(table), table.creator === 'Java' ? 3 : 4);
      });
    }
  });
}
