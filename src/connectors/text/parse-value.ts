// SQL that turns text into values. The engine's own casts are too forgiving: they take 2.7, 0x1f and 1_0 for integers
// and drop a timestamp's zone. So a text's shape is checked before it is cast.

import { column } from '../../engine/relation.ts';
import { engineType, quoteText } from '../../engine/sql-text.ts';
import { jsonVariantSql } from '../../engine/variant-text.ts';
import { type DataType, type Field, isInteger, isText, typeName, withNullable } from '../../types/data-type.ts';
import { unsupported } from '../../types/errors.ts';
import { excerpt, fault } from './text-input.ts';

/** How one column's texts become values. */
export interface Parsing {
  /** An expression of the type, which is NULL if the text does not spell such a value. */
  scalar(text: string, field: Field): string;
  /** A condition: the text, which spells no value, stands for NULL. */
  meansNull?(text: string, type: DataType): string;
  /** An expression that is added to the message about a bad value. */
  hint?(text: string, field: Field): string;
  /** A bad value becomes NULL. */
  readonly lenient?: boolean;
}

export const CLOCK = '(?:[01]\\d|2[0-3]):[0-5]\\d(?::[0-5]\\d(?:\\.\\d{1,9})?)?';
export const ISO_DATE = '\\d{4}-\\d\\d-\\d\\d';

export function matches(text: string, pattern: string): string {
  return `regexp_full_match(${text}, ${quoteText(pattern)})`;
}

/** The hint for a format whose option `lenient` turns bad values into NULL. */
export function mendOrIgnore(lenient: string): string {
  return quoteText(`; mend the value or the column's type, or set '${lenient}' to read it as NULL`);
}

/** `parsed` where that is a value; otherwise NULL or a fault, as the text, the type and the parsing allow. */
export function checked(text: string, parsed: string, field: Field, parsing: Parsing): string {
  const { name, type } = field;
  if (parsing.lenient || (parsed === text && type.nullable)) return parsed;
  const subject = `column '${name}'`;
  const missing = type.nullable ? 'NULL' : fault(quoteText(`${subject} is NOT NULL, but has no value`));
  const expected = quoteText(` is not a valid ${typeName(withNullable(type, true))}`);
  const bad = fault(
    `${quoteText(`${subject}: `)} || ${excerpt(text)} || ${expected} || ${parsing.hint?.(text, field) ?? "''"}`,
  );
  const isNull = `${text} IS NULL OR ${parsing.meansNull?.(text, type) ?? false}`;
  return `coalesce(${parsed}, CAST(CASE WHEN ${isNull} THEN ${missing} ELSE ${bad} END AS ${engineType(type)}))`;
}

/** `parsed`, with a shortcut for texts that are just as the engine would print their values. It halves the cost. */
export function unlessCanonical(text: string, type: DataType, parsed: string): string {
  const cast = `TRY_CAST(${text} AS ${engineType(type)})`;
  const shortcut = (condition: string): string =>
    `CASE WHEN CAST(${cast} AS VARCHAR) = ${text}${condition} THEN ${cast} ELSE ${parsed} END`;
  if (isInteger(type) || type.kind === 'DECIMAL') return shortcut('');
  if (type.kind === 'DATE') return shortcut(` AND strlen(${text}) = 10`);
  return type.kind === 'TIMESTAMP' ? shortcut(` AND strlen(${text}) BETWEEN 19 AND ${20 + type.precision}`) : parsed;
}

/** Flink's spellings in CSV and JSON. `separator` stands between a timestamp's date and time. */
export function flinkScalar(text: string, type: DataType, separator: string): string {
  if (isText(type)) return text;
  const cast = (value = text): string => `TRY_CAST(${value} AS ${engineType(type)})`;
  const shaped = (pattern: string, value = cast()): string =>
    `CASE WHEN ${matches(text, `\\s*(?:${pattern})\\s*`)} THEN ${value} END`;
  // Digits past the precision are dropped, not rounded.
  const truncated = (seconds: number, precision: number, value = text): string =>
    cast(`left(ltrim(${value}), ${precision === 0 ? seconds : seconds + 1 + precision})`);
  switch (type.kind) {
    case 'BOOLEAN':
      return shaped('(?i)true|false', `contains(lower(${text}), 't')`);
    case 'TINYINT':
    case 'SMALLINT':
    case 'INT':
    case 'BIGINT':
      return unlessCanonical(text, type, shaped('[+-]?(?:\\d+|\\d{1,15}\\.0+)'));
    case 'FLOAT':
    case 'DOUBLE':
    case 'DECIMAL':
      return `CASE WHEN NOT contains(${text}, '_') THEN ${cast()} END`;
    case 'DATE':
      return shaped('\\d{4}-\\d\\d?-\\d\\d?');
    case 'TIME':
      return shaped(CLOCK, truncated(8, Math.min(3, type.precision)));
    case 'TIMESTAMP': {
      const parsed = shaped(ISO_DATE + separator + CLOCK, truncated(19, type.precision));
      return separator === ' ' ? unlessCanonical(text, type, parsed) : parsed;
    }
    case 'TIMESTAMP_LTZ':
      return shaped(`${ISO_DATE}${separator}${CLOCK}Z`, truncated(19, type.precision, `replace(${text}, 'Z', '')`));
    case 'BINARY':
    case 'VARBINARY':
      return `TRY(from_base64(${text}))`;
    case 'VARIANT':
      return jsonVariantSql(text);
    default:
      throw unsupported(`the type ${typeName(type)} at this place in a text file`, {
        remedy: 'declare it STRING, and convert it in the query',
      });
  }
}

/** Leaves out the rows in which lenient parsing gave NULL to a column that cannot hold it. */
export function withoutMissing(query: string, fields: readonly Field[], parsing: Parsing): string {
  const present = fields.flatMap(({ type }, i) => (type.nullable ? [] : [`${column(i)} IS NOT NULL`]));
  return parsing.lenient && present.length > 0 ? `SELECT * FROM (${query}) WHERE ${present.join(' AND ')}` : query;
}
