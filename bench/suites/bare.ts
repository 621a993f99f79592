import { repeated, type Suite, sampled, timed, untimed } from '../workload.ts';
import {
  COLUMN_TYPES,
  createOrders,
  groupOrders,
  insertRound,
  ordersInput,
  pointQueries,
  scanOrders,
} from './orders.ts';

/** Work that needs no merge, so that bare DuckDB can do it on the same files: an append, and reads of a compacted table. */
export function bareSuite(scale: number): Suite {
  const stored = [createOrders('stored', { bucket: '2' }), insertRound('stored', 0)];
  const append = (table: string): string => `CREATE TABLE ${table} (${COLUMN_TYPES})`;
  return {
    input: { name: 'stored-orders', writer: 'lochan', statements: [...ordersInput(scale).statements, ...stored] },
    engines: ['lochan', 'java', 'rust', 'duckdb'],
    warmUp: [
      append('warm'),
      ...[1, 2, 3].flatMap((round) => [insertRound('warm', round), scanOrders('warm'), groupOrders('warm')]),
      ...pointQueries('warm', scale),
    ],
    scenarios: [
      {
        name: 'append',
        statements: [
          ...untimed(append('appended')),
          ...timed('append-load', insertRound('appended', 0)),
          ...repeated('append-scan', scanOrders('appended')),
        ],
      },
      {
        name: 'compacted',
        statements: [
          ...repeated('compacted-scan', scanOrders('stored')),
          ...repeated('compacted-group-by', groupOrders('stored')),
          ...sampled('compacted-point-query', ...pointQueries('stored', scale)),
        ],
      },
    ],
  };
}
