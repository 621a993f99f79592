import type { Binder } from '../../bind/binder.ts';
import type { Column, Scalar } from '../../plan/plan.ts';
import { hasColumn } from '../changes.ts';
import type { Stream } from '../operator.ts';
import { columnsOfJoin, describeJoin, givesPairs, isPreserved, type Join, keysOfJoin } from './join.ts';
import { Matcher, together } from './matcher.ts';
import { Side } from './side.ts';

interface Interval {
  readonly times: readonly [Column, Column];
  /** For each side, how much later than its row a match can be, in milliseconds. */
  readonly reach: readonly [number, number];
}

/** A column plus some milliseconds. */
interface Shifted {
  readonly column: Column;
  readonly by: number;
}

/** A join of inserts whose condition keeps the sides' times close, so that the passing of time frees its state. */
export function intervalJoin(join: Join, binder: Binder): Stream | undefined {
  if (!givesPairs(join.kind) || join.single || join.sides.some(({ mode }) => mode !== 'inserts')) return undefined;
  const byEvent = intervalOf(join, ({ times }) => times);
  const interval =
    byEvent ?? intervalOf(join, ({ columns }) => columns.filter((each) => binder.isProcessingTime(each)));
  if (!interval) return undefined;
  const { times, reach } = interval;
  const sides = [new Side(join, 0, binder, times[0]), new Side(join, 1, binder, times[1])] as const;
  const padded = sides.filter(({ index }) => isPreserved(join.kind, index));
  return {
    description: describeJoin('IntervalJoin', join),
    inputs: join.sides,
    columns: columnsOfJoin(join),
    mode: 'inserts',
    keys: keysOfJoin(join),
    times: byEvent ? times : [],
    open(context) {
      const matcher = new Matcher(join, sides, context, true);
      return {
        async step(inputs, { work, watermark, now, last }) {
          const parts = await matcher.match(work, inputs);
          const time = byEvent ? watermark : last ? Number.POSITIVE_INFINITY : now;
          // A row may still come whose time equals the watermark.
          for (const side of sides) parts.push(...(await matcher.expire(work, side, time - reach[side.index] - 1)));
          return { changes: together(parts), watermark: byEvent ? watermark - Math.max(0, ...reach) - 1 : undefined };
        },
        wakeAt: () =>
          Math.min(...(byEvent ? [] : padded).map((side) => matcher.earliest(side) + reach[side.index] + 1)),
      };
    },
  };
}

function intervalOf({ sides, conjuncts }: Join, timesOf: (side: Stream) => readonly Column[]): Interval | undefined {
  const bounds = conjuncts.flatMap(orderedPairs).flatMap(([low, high]) => {
    const [earlier, later] = [shifted(low), shifted(high)];
    return earlier && later ? [{ earlier: earlier.column, later: later.column, gap: later.by - earlier.by }] : [];
  });
  const reach = (own: Column, other: Column): number =>
    Math.min(
      ...bounds
        .filter(({ earlier, later }) => hasColumn([earlier], other) && hasColumn([later], own))
        .map(({ gap }) => gap),
    );
  return timesOf(sides[0])
    .flatMap((left) =>
      timesOf(sides[1]).map(
        (right): Interval => ({ times: [left, right], reach: [reach(left, right), reach(right, left)] }),
      ),
    )
    .find((interval) => interval.reach.every(Number.isFinite));
}

/** Pairs of values of which the conjunct keeps the first from exceeding the second. */
function orderedPairs(conjunct: Scalar): [Scalar, Scalar][] {
  if (conjunct.kind !== 'call') return [];
  const [a, b, c] = conjunct.args as [Scalar, Scalar, Scalar];
  switch (conjunct.name) {
    case '<':
    case '<=':
      return [[a, b]];
    case '>':
    case '>=':
      return [[b, a]];
    case '=':
      return [
        [a, b],
        [b, a],
      ];
    case 'BETWEEN':
      return [
        [b, a],
        [a, c],
      ];
    default:
      return [];
  }
}

function shifted(scalar: Scalar): Shifted | undefined {
  if (scalar.kind === 'column') return { column: scalar, by: 0 };
  if (scalar.kind !== 'call' || (scalar.name !== '+' && scalar.name !== '-') || scalar.args.length !== 2)
    return undefined;
  const [time, length] = scalar.args[0]!.kind === 'literal' ? scalar.args.toReversed() : scalar.args;
  if (length!.kind !== 'literal' || length!.type.kind !== 'INTERVAL_MILLIS' || length!.constant === null)
    return undefined;
  const base = shifted(time!);
  return base && { column: base.column, by: base.by + (scalar.name === '+' ? 1 : -1) * Number(length!.constant) };
}
