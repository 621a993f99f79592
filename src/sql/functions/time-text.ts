// Between times, text and counts since 1970.
import { quoteText, raise } from '../../engine/sql-text.ts';
import { dayNumber } from '../../expr/calendar.ts';
import { beforeSpaceSql, castSql } from '../../expr/cast.ts';
import { tryCastDatum } from '../../expr/cast-datum.ts';
import { formatByPattern } from '../../expr/date-format.ts';
import { parseByPattern, parseLeniently } from '../../expr/date-parse.ts';
import { type Dialect, engineFormat } from '../../expr/date-pattern.ts';
import { readDate, trimControls } from '../../expr/read-text.ts';
import { share, unlessNull } from '../../expr/share.ts';
import { MICROSECONDS, microsecondsSql, wallTimeSql } from '../../expr/timestamps.ts';
import { isFloating, isNumeric, isText, isTimestamp, types, withNullable } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import { MILLIS_PER_DAY } from '../../types/temporal.ts';
import { checkTimeZone, findTimeZone, nanosOf, type TimeZone, toWallTime } from '../../types/time-zone.ts';
import type { ScalarCall } from './call.ts';
import {
  BIGINT,
  INT,
  type Invocation,
  only,
  parameterTypes,
  type ScalarFunction,
  TEXT,
  textConstant,
  timeCall,
  translate,
  typed,
} from './definition.ts';

const DEFAULT_PATTERN = 'yyyy-MM-dd HH:mm:ss';
const UTC = checkTimeZone('UTC');

/** The engine's format for the call's second argument, if that is a constant pattern with one. */
function constantFormat(call: Invocation, dialect: Dialect, fallback = DEFAULT_PATTERN): string | undefined {
  const pattern = call.args.length > 1 ? textConstant(call.args[1]) : fallback;
  return pattern === undefined ? undefined : engineFormat(pattern, dialect);
}

/** Text that the engine reads and would print back unchanged means the same in Java; the rest goes to `script`. */
function readSql(
  text: string,
  format: string | undefined,
  result: (time: string) => string,
  script: () => string,
): string {
  if (
    !format ||
    !/^[^%]*%Y[^%]*%m[^%]*%d([^%]*%H([^%]*%M([^%]*%S([^%]*%g)?)?)?)?[^%]*$|^%[dm][^%]*%[dm][^%]*%Y$/.test(format)
  )
    return script();
  const time = `try_strptime(${text}, ${quoteText(format)})`;
  const usual = `strftime(${time}, ${quoteText(format)}) = ${text} AND year(${time}) BETWEEN 1583 AND 9999`;
  return `CASE WHEN ${usual} THEN ${result(time)} ELSE ${unlessNull([text], script())} END`;
}

function printInstant(millis: number, pattern: string, zone: TimeZone): string {
  const offset = zone.offsetAt(millis);
  return formatByPattern(nanosOf(millis + offset), pattern, 'legacy', offset);
}

function reprint(text: string, from: TimeZone, pattern: string, to: TimeZone): string | null {
  const instant = parseLeniently(text, DEFAULT_PATTERN, from);
  return instant === undefined ? null : printInstant(instant, pattern, to);
}

function dateFormat(call: Invocation): ScalarCall {
  const parameters = parameterTypes(call, { takes: [only((type) => isTimestamp(type) || isText(type)), TEXT] });
  const type = parameters[0]!;
  const result = { returns: types.string, nullable: true };
  if (!isTimestamp(type))
    return translate(call, parameters, {
      ...result,
      evaluate: (text: string, pattern: string) => reprint(text, UTC, pattern, UTC),
      sql([text], script) {
        const [given, wanted] = [engineFormat(DEFAULT_PATTERN, 'legacy'), constantFormat(call, 'legacy')];
        return wanted ? readSql(text!, given, (time) => `strftime(${time}, ${quoteText(wanted)})`, script) : script();
      },
    });
  const zone = type.kind === 'TIMESTAMP' ? UTC : checkTimeZone(call.context.timeZone);
  const format = constantFormat(call, 'modern');
  return translate(call, parameters, {
    ...result,
    evaluate: (time: bigint, pattern: string) => formatByPattern(toWallTime(time, zone), pattern, 'modern'),
    sql: ([time], script) =>
      format
        ? `strftime(${microsecondsSql(wallTimeSql(time!, type, call.context), type)}, ${quoteText(format)})`
        : script(),
  });
}

/** What JDBC reads, to which TO_TIMESTAMP falls back. Fields past their range carry over. */
function readJdbcTimestamp(text: string): bigint | null {
  const match = /^(\d{4})-(\d\d?)-(\d\d?)(?: (\d{1,9}):(\d{1,9}):(\d{1,9})(?:\.(\d{1,9}))?)?$/.exec(trimControls(text));
  if (!match) return null;
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = match.slice(1, 7).map((n) => Number(n ?? 0));
  if (month < 1 || month > 12 || day < 1 || day > 31) return null;
  const millis = Number((match[7] ?? '').padEnd(3, '0').slice(0, 3));
  return nanosOf(dayNumber(year, month, day) * MILLIS_PER_DAY + ((hour * 60 + minute) * 60 + second) * 1000 + millis);
}

function toTimestamp(call: Invocation): ScalarCall {
  const parameters = parameterTypes(call, { takes: [TEXT, TEXT], optional: 1 });
  const returns = types.timestamp(3);
  if (parameters.length === 1) {
    const context = { ...call.context, mode: 'try' } as const;
    return translate(call, parameters, {
      returns,
      nullable: true,
      evaluate: (text: string) => tryCastDatum(text, types.string, returns, context),
      sql: ([text]) => castSql(text!, types.string, returns, context),
    });
  }
  return translate(call, parameters, {
    returns,
    nullable: true,
    evaluate(text: string, pattern: string) {
      const millis = parseByPattern(text, pattern);
      return millis === undefined ? readJdbcTimestamp(text) : nanosOf(millis);
    },
    sql: ([text], script) => readSql(text!, constantFormat(call, 'modern'), (time) => time, script),
  });
}

function unixTimestamp(call: Invocation): ScalarCall {
  if (call.args.length === 0)
    return timeCall(call.context, withNullable(types.bigint, false), (millis) => BigInt(Math.floor(millis / 1000)));
  const zone = checkTimeZone(call.context.timeZone);
  const { fixedOffset } = zone;
  return typed({
    takes: [TEXT, TEXT],
    optional: 1,
    returns: types.bigint,
    evaluate(text: string, pattern: string = DEFAULT_PATTERN) {
      const millis = parseLeniently(text, pattern, zone);
      return millis === undefined ? -(2n ** 63n) : BigInt(Math.trunc(millis / 1000));
    },
    sql: ([text], script) =>
      fixedOffset === undefined
        ? script()
        : readSql(
            text!,
            constantFormat(call, 'legacy'),
            (time) => `(epoch_ms(${time}) - (${fixedOffset})) // 1000`,
            script,
          ),
  })(call);
}

const [FIRST_MILLI, LAST_MILLI] = [dayNumber(0, 1, 1) * MILLIS_PER_DAY, dayNumber(10_000, 1, 1) * MILLIS_PER_DAY - 1];

function fromUnixTime(call: Invocation): ScalarCall {
  const zone = checkTimeZone(call.context.timeZone);
  return typed({
    takes: [BIGINT, TEXT],
    optional: 1,
    returns: types.string,
    nullable: true,
    evaluate: (seconds: bigint, pattern: string = DEFAULT_PATTERN) =>
      printInstant(Number(BigInt.asIntN(64, seconds * 1000n)), pattern, zone),
    sql([seconds], script) {
      const format = constantFormat(call, 'legacy');
      if (!format) return script();
      const wall = wallTimeSql(
        `make_timestamp(${seconds} * 1000000)`,
        { ...MICROSECONDS, kind: 'TIMESTAMP_LTZ', precision: 0 },
        call.context,
      );
      return `CASE WHEN ${seconds} NOT BETWEEN -1e10 AND 2e11 THEN ${script()} ELSE strftime(${wall}, ${quoteText(format)}) END`;
    },
  })(call);
}

function toTimestampLtz(call: Invocation): ScalarCall {
  const [given] = parameterTypes(call, { takes: [only(isNumeric), INT] });
  const refusal = 'TO_TIMESTAMP_LTZ takes the precision 0, for seconds, or 3, for milliseconds';
  const precision = call.args[1]!.constant;
  if (precision !== undefined && precision !== null && ![0, 3].includes(Number(precision))) throw invalid(refusal);
  return translate(call, [types.double, types.int], {
    returns: types.timestampLtz(3),
    nullable: true,
    sql([count, digits]) {
      // Flink keeps the fraction of a floating count of seconds, but not that of a decimal.
      const unit = `CASE ${digits} WHEN 0 THEN 1000 WHEN 3 THEN 1 ELSE ${unlessNull([digits!], raise(quoteText(refusal)))} END`;
      const millis = `trunc(${isFloating(given!) ? count : `trunc(${count})`} * ${unit})`;
      return share(
        [millis],
        (ms) =>
          `CASE WHEN ${ms} BETWEEN ${FIRST_MILLI} AND ${LAST_MILLI} THEN make_timestamp_ms(CAST(${ms} AS BIGINT)) END`,
      );
    },
  });
}

export const TIME_TEXT: readonly ScalarFunction[] = [
  {
    syntax: 'DATE_FORMAT(timestamp, pattern)',
    description: "Prints a timestamp, or text of the form `yyyy-MM-dd HH:mm:ss`, by one of Java's date patterns.",
    resolve: dateFormat,
  },
  {
    syntax: 'TO_DATE(text [, pattern])',
    description: 'Reads a date, `yyyy-MM-dd` by default. NULL if the text does not match.',
    resolve: typed({
      takes: [TEXT, TEXT],
      optional: 1,
      returns: types.date,
      nullable: true,
      evaluate(text: string, pattern?: string) {
        if (pattern === undefined) return readDate(text) ?? null;
        const millis = parseLeniently(text, pattern, UTC);
        return millis === undefined ? null : Math.floor(millis / MILLIS_PER_DAY);
      },
      sql([text], script, call) {
        const read = call.args.length === 1 ? beforeSpaceSql(text!) : text!;
        return readSql(read, constantFormat(call, 'legacy', 'yyyy-MM-dd'), (time) => `CAST(${time} AS DATE)`, script);
      },
    }),
  },
  {
    syntax: 'TO_TIMESTAMP(text [, pattern])',
    description: 'Reads a TIMESTAMP(3), `yyyy-MM-dd HH:mm:ss` by default. NULL if the text does not match.',
    resolve: toTimestamp,
  },
  {
    syntax: 'TO_TIMESTAMP_LTZ(number, precision)',
    description: 'The instant so many seconds (precision 0) or milliseconds (3) after 1970.',
    resolve: toTimestampLtz,
  },
  {
    syntax: 'UNIX_TIMESTAMP([text [, pattern]])',
    description:
      "Seconds since 1970, now or at a time in the session's zone. Text that does not match gives the lowest BIGINT.",
    resolve: unixTimestamp,
  },
  {
    syntax: 'FROM_UNIXTIME(seconds [, pattern])',
    description: "Prints seconds since 1970 as a time in the session's zone.",
    resolve: fromUnixTime,
  },
  {
    syntax: 'CONVERT_TZ(text, from, to)',
    description: 'Moves a time of the form `yyyy-MM-dd HH:mm:ss` between zones. An unknown zone counts as UTC.',
    resolve: typed({
      takes: [TEXT, TEXT, TEXT],
      returns: types.string,
      nullable: true,
      evaluate: (text: string, from: string, to: string) =>
        reprint(text, findTimeZone(from) ?? UTC, DEFAULT_PATTERN, findTimeZone(to) ?? UTC),
    }),
  },
];
