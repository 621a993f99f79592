import assert from 'node:assert/strict';
import { test } from 'node:test';
import { statusText } from '../../src/cli/job-progress.ts';

const status = {
  name: 'shop',
  state: 'running',
  rows: 25_000,
  rowsPerSecond: 5000,
  commits: 3,
  caughtUp: false,
  copies: [],
};
const copy = (table: string, rows: number, estimatedRows: number, done = false) => ({
  table,
  rows,
  estimatedRows,
  done,
});

test('a copy shows its share and the time left, and a stream its lag', () => {
  const copies = [copy('shop.a', 5000, 4000, true), copy('shop.b', 20_000, 95_000)];
  assert.equal(statusText({ ...status, copies }), 'shop: 25,000 rows, 5,000/s, copying shop.b 25%, about 15 s left');
  assert.equal(
    statusText({ ...status, copies: [copy('shop.b', 9, 1)] }),
    'shop: 25,000 rows, 5,000/s, copying shop.b 99%',
  );
  assert.equal(statusText({ ...status, lagMillis: 600_000 }), 'shop: 25,000 rows, 5,000/s, lag 10 min, catching up');
  assert.equal(
    statusText({ ...status, lagMillis: 40, caughtUp: true }),
    'shop: 25,000 rows, 5,000/s, lag 40 ms, caught up',
  );
});
