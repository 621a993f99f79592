import { againstEngine, againstFastestPeer, withinLimit } from '../figures.ts';
import { isCost } from '../judge.ts';
import { repeated, type Suite, sampled, timed, untimed } from '../workload.ts';
import {
  createOrders,
  groupOrders,
  insertRound,
  ordersInput,
  ordersWarmUp,
  pointQueries,
  scanOrders,
} from './orders.ts';

const AGAINST_FLINK = {
  load: 5,
  upsert: 5,
  'merged-scan': 5,
  'merged-group-by': 5,
  'point-query': 5,
  compact: 4,
  'first-answer': 10,
};
const LITTLE_MEBIBYTES = 1024;

/** The life of a primary-key table: load, upsert, query merged, compact, query again. */
export function tablesSuite(scale: number): Suite {
  const statements = [
    ...untimed(createOrders('orders', { bucket: '2' })),
    ...timed('load', insertRound('orders', 0)),
    ...timed('upsert', ...[1, 2, 3].map((round) => insertRound('orders', round))),
    ...timed('first-merged-scan', scanOrders('orders')),
    ...repeated('merged-scan', scanOrders('orders')),
    ...repeated('merged-group-by', groupOrders('orders')),
    ...sampled('point-query', ...pointQueries('orders', scale)),
    ...timed('compact', "CALL sys.compact(`table` => 'default.orders')"),
    ...timed('compacted-scan', scanOrders('orders')),
  ];
  return {
    input: ordersInput(scale),
    engines: ['lochan', 'flink', 'java', 'rust'],
    warmUp: ordersWarmUp(scale),
    scenarios: [{ name: 'orders', statements }],
    firstAnswer: true,
    reportsResources: true,
    figures: (results) => [...againstFastestPeer(results), ...againstEngine(results, 'flink', AGAINST_FLINK)],
  };
}

/** The same work by Lochan alone, which is to stay within its memory. */
export function tablesInLittleMemory(scale: number): Suite {
  return {
    ...tablesSuite(scale),
    input: { ...ordersInput(scale), writer: 'lochan' },
    engines: ['lochan'],
    memory: `${LITTLE_MEBIBYTES}MB`,
    firstAnswer: false,
    figures(results) {
      const last = results.get('lochan')!.get('compacted-scan')!;
      const peak = isCost(last) ? last.peakKibibytes / 1024 : undefined;
      return [withinLimit('peak memory', 'mebibytes', peak, LITTLE_MEBIBYTES)];
    },
  };
}
