import { type Suite, timed, untimed } from '../workload.ts';
import { createOrders, insertRound, ORDERS_WARM_UP, ordersInput, scanOrders } from './orders.ts';

/** The life of a primary-key table: load, upsert, query merged, compact, query again. */
export function tablesSuite(scale: number): Suite {
  const statements = [
    ...untimed(createOrders('orders', { bucket: '2' })),
    ...timed('load', insertRound('orders', 0)),
    ...timed('upsert', ...[1, 2, 3].map((round) => insertRound('orders', round))),
    ...timed('merged-scan', scanOrders('orders')),
    ...timed('merged-group-by', 'SELECT status, COUNT(*), SUM(amount) FROM orders GROUP BY status'),
    ...timed('point-query', `SELECT note FROM orders WHERE id = ${Math.round(2_718_281 * scale)}`),
    ...timed('compact', "CALL sys.compact(`table` => 'default.orders')"),
    ...timed('compacted-scan', scanOrders('orders')),
  ];
  return {
    input: ordersInput(scale),
    engines: ['lochan', 'flink', 'rust'],
    warmUp: ORDERS_WARM_UP,
    scenarios: [{ name: 'orders', statements }],
    firstAnswer: true,
  };
}
