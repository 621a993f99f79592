import { repeated, type Scenario, type Suite, timed, untimed } from '../workload.ts';
import { createOrders, insertRound, ordersInput, ordersWarmUp, scanOrders } from './orders.ts';

const FORMATS = ['orc', 'avro'];

function scenarioOf(format: string): Scenario {
  const table = `${format}_orders`;
  return {
    name: format,
    statements: [
      ...untimed(createOrders(table, { bucket: '2', 'file.format': format })),
      ...timed(`${format}-load`, insertRound(table, 0)),
      ...timed(`${format}-upsert`, ...[1, 2, 3].map((round) => insertRound(table, round))),
      ...repeated(`${format}-merged-scan`, scanOrders(table)),
    ],
    evidence: { pattern: new RegExp(`^${table}/bucket-0/data-.*\\.${format}$`), lacking: `writes no ${format} files` },
  };
}

/** The load, the upserts and the merged scan of the `tables` suite, in other file formats. */
export function formatsSuite(scale: number): Suite {
  return {
    input: ordersInput(scale),
    engines: ['lochan', 'flink', 'java'],
    warmUp: FORMATS.flatMap((format) => ordersWarmUp(scale, `warm_${format}`, { 'file.format': format })),
    scenarios: FORMATS.map(scenarioOf),
  };
}
