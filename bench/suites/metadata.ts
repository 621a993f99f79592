import { withOptions } from '../../scripts/statements.ts';
import { each, type Input, repeated, type Scenario, type Suite, sampled, timed, untimed } from '../workload.ts';

const SAMPLES = 21;
const KEYED = `(id BIGINT NOT NULL, note STRING, PRIMARY KEY (id) NOT ENFORCED) ${withOptions({ bucket: 1 })}`;

const insert = (table: string, id: number): string => `INSERT INTO ${table} VALUES (${id}, 'note ${id}')`;
const totals = (table: string): string => `SELECT COUNT(*), SUM(id), MAX(note) FROM ${table}`;

function longHistory(commits: number): Scenario[] {
  const at = (i: number): string =>
    `history /*+ OPTIONS('scan.snapshot-id' = '${Math.ceil((commits * (i + 1)) / 6)}') */`;
  const input: Input = {
    name: 'history',
    writer: 'lochan',
    statements: [
      `CREATE TABLE history (id BIGINT, note STRING) ${withOptions({ 'snapshot.time-retained': '36500 d' })}`,
      ...each(commits, (i) => insert('history', i)),
    ],
  };
  const work: Scenario = {
    name: 'snapshots',
    input,
    statements: [
      ...repeated('snapshots-scan', totals('history')),
      ...sampled('snapshots-time-travel', ...each(5, (i) => totals(at(i)))),
      ...sampled('snapshots-commit', ...each(SAMPLES, (i) => insert('history', commits + i))),
      ...untimed(totals('history')),
    ],
  };
  const list = timed('snapshots-list', 'SELECT COUNT(*), MAX(snapshot_id) FROM `history$snapshots`');
  return [{ name: 'snapshot-list', input, statements: list }, work];
}

function manyTables(count: number): Scenario {
  const some = (make: (table: string, i: number) => string): string[] =>
    each(SAMPLES, (i) => make(`small_${Math.floor((i * count) / SAMPLES)}`, i));
  return {
    name: 'many-tables',
    input: {
      name: 'many-tables',
      writer: 'lochan',
      statements: [
        ...each(count, (i) => `CREATE TABLE small_${i} ${KEYED}`),
        ...each(count, (i) => insert(`small_${i}`, i)),
      ],
    },
    statements: [
      ...sampled('many-tables-first-query', ...some(totals)),
      ...sampled('many-tables-commit', ...some((table, i) => insert(table, count + i))),
      ...untimed(...some(totals)),
    ],
  };
}

/** Work whose cost lies in metadata. At scale 1: a table with 10,000 snapshots, and a database of 1,000 tables. */
export function metadataSuite(scale: number): Suite {
  return {
    engines: ['lochan', 'java', 'rust'],
    warmUp: [
      `CREATE TABLE warm ${KEYED}`,
      ...each(SAMPLES, (i) => insert('warm', i)),
      ...each(SAMPLES, () => totals('warm')),
    ],
    scenarios: [...longHistory(Math.ceil(10_000 * scale)), manyTables(Math.ceil(1000 * scale))],
  };
}
