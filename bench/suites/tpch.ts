import { readFileSync } from 'node:fs';
import { parseSteps } from '../../scripts/conformance/script.ts';
import { againstEngine, againstFastestPeer } from '../figures.ts';
import { repeated, type Suite } from '../workload.ts';
import { tpchInput } from './tpch-data.ts';

export function tpchSuite(scale: number): Suite {
  const queries = parseSteps(readFileSync(new URL('tpch.sql', import.meta.url), 'utf8'));
  return {
    input: tpchInput(scale),
    engines: ['lochan', 'flink', 'rust', 'duckdb'],
    warmUp: [
      `SELECT o_orderpriority, COUNT(*), SUM(l_extendedprice), MAX(l_shipmode), MAX(l_shipdate)
FROM orders JOIN lineitem ON l_orderkey = o_orderkey GROUP BY o_orderpriority ORDER BY o_orderpriority`,
    ],
    scenarios: queries.map(({ sql }, i) => ({ name: `q${i + 1}`, statements: repeated(`q${i + 1}`, sql) })),
    total: true,
    figures: (results) => [
      ...againstFastestPeer(results),
      ...againstEngine(results, 'flink', { total: 5 }),
      ...againstEngine(results, 'duckdb', { total: 1 / 1.3 }),
    ],
  };
}
