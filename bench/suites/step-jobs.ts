export const STEP_ROWS = 1000;

interface StepJob {
  readonly sink: string;
  readonly query: string;
  /** The table that starts with a row for each key. Changes go to `events`. */
  readonly loaded: 'events' | 'items';
}

const KEYED = "(id BIGINT, amount BIGINT, PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '2')";

/** Jobs whose state has a row for each key. */
export const STEP_JOBS: Readonly<Record<string, StepJob>> = {
  aggregate: { sink: KEYED, query: 'SELECT id, SUM(amount) FROM events GROUP BY id', loaded: 'events' },
  join: {
    sink: '(id BIGINT, amount BIGINT)',
    query: 'SELECT e.id, e.amount + i.amount FROM events e JOIN items i ON e.id = i.id',
    loaded: 'items',
  },
  'top-1': {
    sink: KEYED,
    query: `SELECT id, amount FROM (
  SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY amount DESC) AS place FROM events) WHERE place = 1`,
    loaded: 'events',
  },
};
