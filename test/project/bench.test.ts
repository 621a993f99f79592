import assert from 'node:assert/strict';
import { test } from 'node:test';
import { referenceOf } from '../../bench/compare.ts';
import { againstFastestPeer, isMissed, leadOf, withinLimit } from '../../bench/figures.ts';
import { judge } from '../../bench/judge.ts';
import { partsNamed } from '../../bench/parts.ts';
import { chartOf } from '../../bench/record/chart.ts';
import { ratiosWithReasons } from '../../bench/record/page.ts';
import { repeated, timed } from '../../bench/workload.ts';

const suite = {
  scenarios: [{ name: 'one', statements: [...timed('write', 'INSERT 1', 'INSERT 2'), ...repeated('read', 'SELECT')] }],
};

/** A run whose writes and reads take these times, and whose reads give `value`, or fail without one. */
function runOf(writes, reads, value) {
  const read = value ? { kind: 'rows', types: '', rows: [`[${value}]`] } : { kind: 'failure', message: 'no' };
  const step = (answer) => (millis) => ({ sql: '', answer, cost: `${millis} ms, 0 ms of CPU, 0 KiB at peak` });
  return { steps: [[...writes.map(step({ kind: 'done' })), ...reads.map(step(read))]], files: [] };
}

/** The engines come in the order in which their answers are trusted. */
function figuresOf(runs) {
  const reference = referenceOf(Object.values(runs));
  return againstFastestPeer(new Map(Object.entries(runs).map(([name, run]) => [name, judge(suite, run, reference)])));
}

const summary = (figures) => figures.map((figure) => [figure.against?.name, leadOf(figure), isMissed(figure)]);

test('writes are summed, reads take their median, and each meets its own fastest peer', () => {
  const figures = figuresOf({
    java: runOf([30, 30], [50, 50, 50], 7),
    duckdb: runOf([1, 1], [1, 1, 1], 7),
    lochan: runOf([10, 20], [90, 10, 8], 7),
    rust: runOf([50, 50], [15, 15, 15], 7),
  });
  assert.deepEqual(summary(figures), [
    ['Java API', 2, false],
    ['paimon-rust', 1.5, true],
  ]);
});

test('a peer that refuses or answers wrongly has no time, and does not keep the others from being checked', () => {
  const figures = figuresOf({
    java: runOf([1, 1], [1, 1, 1]),
    lochan: runOf([5, 5], [5, 5, 5], 7),
    rust: runOf([1, 1], [1, 1, 1], 8),
  });
  assert.deepEqual(summary(figures), Array(2).fill([undefined, undefined, false]));
});

test("Lochan's slowest interface counts, and a wrong answer through any is a miss", () => {
  const [java, lochan] = [runOf([20, 20], [20, 20, 20], 7), runOf([1, 1], [1, 1, 1], 7)];
  assert.deepEqual(figuresOf({ java, lochan, http: runOf([5, 5], [4, 4, 4], 7) }).map(leadOf), [4, 5]);
  assert.deepEqual(figuresOf({ java, lochan, http: runOf([1, 1], [1, 1, 1], 8) }).map(isMissed), [true, true]);
});

test('a miss keeps its row, with its reason or with the word that it has none', () => {
  const figures = [
    withinLimit('lag', 'millis', 1001, 1000),
    withinLimit('rows', 'rate', 400, 500),
    withinLimit('more rows', 'rate', 600, 500),
  ];
  const reasons = [{ workloads: /rows/, reason: 'One thread converts them.' }];
  const { text, unexplained } = ratiosWithReasons(new Map([['part', figures]]), reasons);
  assert.deepEqual(unexplained, ['part: lag']);
  assert.match(text, /lag .* 0\.99x \| 1x \| \*\*missed\*\*, not profiled \|/);
  assert.match(text, /\| rows .* 0\.80x \| 1x \| \*\*missed\*\* \(1\) \|\n.*more rows .* met \|/);
  assert.match(text, /^1\. One thread converts them\.$/m);
});

test('the chart spaces doublings evenly, and holds every dot', () => {
  const dot = (value) => ({
    name: 'a<b',
    unit: 'millis',
    ours: 8,
    against: { name: 'peer', value },
    goal: 2,
    charted: true,
  });
  const svg = chartOf(new Map([['part', [1, 16, 256].map(dot)]]));
  const [left, middle, right] = [...svg.matchAll(/cx="(\d+)"/g)].map(([, x]) => Number(x));
  assert.equal(middle - left, right - middle);
  assert.ok(left > 0 && right < Number(/viewBox="0 0 (\d+)/.exec(svg)[1]));
  assert.ok(!svg.includes('a<b'));
});

test('a long part runs only by name, and a piece means its usual part', () => {
  assert.ok(partsNamed([]).has('shapes') && !partsNamed([]).has('shapes-tenfold'));
  assert.ok(partsNamed(['all']).has('shapes-tenfold'));
  assert.deepEqual(
    [...partsNamed(['nested', 'commit-size'])],
    [
      ['shapes', ['nested']],
      ['commit-size', []],
    ],
  );
});
