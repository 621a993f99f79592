import { CALLS } from '../engines/calls.ts';
import { count } from '../report.ts';
import { repeated, type Scenario, type Suite, sampled, timed, untimed } from '../workload.ts';
import { inputOf, PLAIN_SHAPE, statementsOf } from './shape.ts';

/** Tiny, usual and ten times that, at scale 1. */
const SIZES = { few: 100, usual: 50_000, tenfold: 500_000 };

function scenarioOf(size: string, rows: number): Scenario {
  const { create, insert, scan, points } = statementsOf(size, PLAIN_SHAPE, rows);
  const of = (work: string): string => `${work}, ${count(rows)} rows`;
  return {
    name: `${size}-rows`,
    input: inputOf(size, PLAIN_SHAPE, rows),
    statements: [
      ...untimed(create),
      ...timed(of('load'), insert(0)),
      ...sampled(of('upsert'), ...[1, 2, 3].map(insert)),
      ...repeated(of('aggregate'), scan),
      ...sampled(of('point query'), ...points),
      ...repeated(of('every row'), CALLS.objects(size)),
    ],
  };
}

/** The same statements through each of Lochan's interfaces. The peers, which have no server, run within their process. */
export function interfacesSuite(scale: number): Suite {
  const { create, insert, scan, points } = statementsOf('warm', PLAIN_SHAPE, SIZES.usual);
  return {
    input: inputOf('warm', PLAIN_SHAPE, SIZES.usual),
    engines: ['lochan', 'command', 'http', 'port', 'java', 'rust'],
    warmUp: [create, ...[0, 1, 2, 3].flatMap((round) => [insert(round), scan, ...points]), CALLS.objects('warm')],
    scenarios: Object.entries(SIZES).map(([size, rows]) => scenarioOf(size, 20 * Math.ceil((rows * scale) / 20))),
  };
}
