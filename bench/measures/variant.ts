// One field of a variant with fifty, with and without read pruning.

import { isDeepStrictEqual } from 'node:util';
import type { Step } from '../../scripts/conformance/script.ts';
import { markdownTable } from '../../scripts/markdown.ts';
import { numbers, withOptions } from '../../scripts/statements.ts';
import { againstItself, type Report } from '../figures.ts';
import { costOf, median } from '../judge.ts';
import { duration, ratio } from '../report.ts';
import { inScratchFolder, requireSuccess, runStatements, type Settings } from '../run.ts';

const FIELDS = 50;
const TABLES = { shredded: { 'variant.inferShreddingSchema': 'true' }, plain: {} };
const UNPRUNED = "/*+ OPTIONS('variant.read.pushdown.enabled' = 'false') */";

/** Integers, decimals and strings in turn, as SQL that gives their JSON. */
function member(field: number): string {
  const number = `CAST(MOD(n * 2654435761, ${1000 + 997 * field}) AS STRING)`;
  const value = [number, `${number} || '.25'`, `'"value ' || ${number} || '"'`][field % 3];
  return `'"field_${field}":' || ${value}`;
}

function load(rows: number): string[] {
  const members = Array.from({ length: FIELDS }, (_, field) => member(field));
  return [
    numbers('numbers', rows),
    'CREATE TABLE texts (id BIGINT, doc STRING)',
    `INSERT INTO texts SELECT n, '{' || CONCAT_WS(',', ${members.join(', ')}) || '}' FROM numbers`,
    ...Object.entries(TABLES).map(
      ([name, options]) =>
        `CREATE TABLE ${name} (id BIGINT, v VARIANT) ${withOptions({ ...options, 'write-only': 'true' })}`,
    ),
    ...Object.keys(TABLES).map((name) => `INSERT INTO ${name} SELECT id, PARSE_JSON(doc) FROM texts`),
  ];
}

const sumFrom = (table: string): string => `SELECT SUM(CAST(v['field_21'] AS BIGINT)) FROM ${table}`;

const QUERIES = {
  'Shredded, pruned': sumFrom('shredded'),
  'Shredded, unpruned': sumFrom(`shredded ${UNPRUNED}`),
  'Not shredded': sumFrom('plain'),
};

export function oneFieldOfVariant({ scale, runs, memory }: Settings): Promise<Report> {
  const rows = Math.ceil(500_000 * scale);
  return inScratchFolder(async (warehouse) => {
    const run = async (statements: readonly string[]): Promise<Step[]> => {
      const steps = await runStatements('lochan', warehouse, statements, memory);
      requireSuccess('lochan', steps);
      return steps;
    };
    const writes = (await run(load(rows))).slice(-Object.keys(TABLES).length);
    const queries = Object.values(QUERIES);
    const samples: Step[][] = [];
    while (samples.length < runs) samples.push((await run([...queries, ...queries])).slice(queries.length));
    if (!samples.flat().every(({ answer }) => isDeepStrictEqual(answer, samples[0]![0]!.answer))) {
      throw new Error('the reads give different answers');
    }
    const medians = (query: number): number[] =>
      (['millis', 'cpuMillis'] as const).map((measure) =>
        median(samples.map((steps) => costOf(steps[query]!)[measure])),
      );
    const reads = Object.keys(QUERIES).map((title, query) => [
      title,
      ...medians(query).map(duration),
      medians(query)
        .map((cost, i) => ratio(cost / medians(0)[i]!))
        .join(', '),
    ]);
    const loads = Object.keys(TABLES).map((name, i) => {
      const { millis, cpuMillis } = costOf(writes[i]!);
      return [`Parsing and writing, ${name}`, duration(millis), duration(cpuMillis), ''];
    });
    const subject = `The sum of 1 of ${FIELDS} fields, in ${rows.toLocaleString('en')} rows`;
    return {
      figures: [againstItself(`1 of ${FIELDS} fields`, medians(0)[0]!, 'the unpruned read', medians(1)[0]!, 5)],
      details: markdownTable([subject, 'Time', 'CPU time', 'Against pruned'], [...reads, ...loads]),
    };
  });
}
