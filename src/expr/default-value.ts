import { type Field, typeName, types } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { invalid, messageOf } from '../types/errors.ts';
import { castDatum } from './cast-datum.ts';

/** What is written in place of NULL: the column's DEFAULT, which Paimon stores as text, or NULL if it has none. */
export function defaultOf({ name, type, defaultValue }: Field, context: { readonly timeZone: string }): Datum {
  if (defaultValue === undefined || /^null$/i.test(defaultValue)) return null;
  try {
    return castDatum(defaultValue.replace(/^'(.*)'$/s, '$1'), types.string, type, context);
  } catch (error) {
    throw invalid(`the default of column '${name}' is no ${typeName(type)}: ${messageOf(error)}`);
  }
}
