import { invalid } from '../../types/errors.ts';
import { type Options, option, optionTypes } from '../../types/options.ts';
import { MILLIS_PER_DAY } from '../../types/temporal.ts';

const { choice, duration } = optionTypes;

export const tagPeriodOptions = {
  period: option(choice('daily', 'hourly', 'two-hours'), {
    key: 'tag.creation-period',
    default: 'daily',
    description: 'How often an automatic tag is made.',
  }),
  duration: option(duration, {
    key: 'tag.creation-period-duration',
    description: 'Any other period, in whole minutes. Its tags are named like `202501312330`.',
  }),
  formatter: option(choice('with_dashes', 'without_dashes', 'without_dashes_and_spaces'), {
    key: 'tag.period-formatter',
    default: 'with_dashes',
    description: 'How daily and hourly tags are named: `2025-01-31 23`, `20250131 23` or `2025013123`.',
  }),
  delay: option(duration, {
    key: 'tag.creation-delay',
    default: '0 ms',
    description: "How long after a period's end its tag waits for late data.",
  }),
};

/** An automatic tag is named after the wall-clock time at which its period starts. Times are in milliseconds. */
export interface TagPeriod {
  readonly length: number;
  readonly delay: number;
  nameOf(start: number): string;
  /** Undefined if the name is not that of an automatic tag. */
  timeOf(name: string): number | undefined;
}

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

export function tagPeriodOf(options: Options): TagPeriod {
  const [length, layout] = lengthAndLayout(options);
  const delay = tagPeriodOptions.delay.read(options);
  if (length < MINUTE || length % MINUTE !== 0) {
    throw invalid(
      `'${tagPeriodOptions.duration.key}' must be a whole number of minutes, as tags are named by the minute`,
    );
  }
  if (delay >= length) throw invalid(`'${tagPeriodOptions.delay.key}' must be shorter than the period of the tags`);

  const nameOf = (start: number): string => {
    const digits = [...new Date(start).toISOString().replace(/\D/g, '')];
    return layout.replace(/#/g, () => digits.shift()!);
  };
  const timeOf = (name: string): number | undefined => {
    const digits = name.replace(/\D/g, '').padEnd(12, '0');
    const start = Date.parse(digits.replace(/^(....)(..)(..)(..)(..)$/, '$1-$2-$3T$4:$5Z'));
    return !Number.isNaN(start) && nameOf(start) === name ? start : undefined;
  };
  return { length, delay, nameOf, timeOf };
}

/** Each `#` of the layout is the next digit of the time, from the year to the minute. */
function lengthAndLayout(options: Options): [length: number, layout: string] {
  const custom = tagPeriodOptions.duration.read(options);
  if (custom !== undefined) return [custom, '############'];
  const period = tagPeriodOptions.period.read(options);
  if (period === 'two-hours') return [2 * HOUR, '####-##-## ##'];
  const formatter = tagPeriodOptions.formatter.read(options);
  const day = formatter === 'with_dashes' ? '####-##-##' : '########';
  if (period === 'daily') return [MILLIS_PER_DAY, day];
  return [HOUR, formatter === 'without_dashes_and_spaces' ? `${day}##` : `${day} ##`];
}
