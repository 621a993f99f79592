import { type DataType, type Field, isNested, typeName, types } from '../types/data-type.ts';
import type { Datum } from '../types/datum.ts';
import { invalid, messageOf } from '../types/errors.ts';
import { castDatum } from './cast-datum.ts';

const NULL_WORD = /^null$/i;

export const takesDefault = (type: DataType): boolean => !isNested(type) && type.kind !== 'VARIANT';

/** A default as a schema holds it: as text, in quotes if it would otherwise be misread. */
export function storedDefault(text: string): string {
  return text.startsWith("'") || NULL_WORD.test(text) ? `'${text}'` : text;
}

/** The text that a field's default is cast from; undefined if it has none. */
export function defaultText({ defaultValue }: Field): string | undefined {
  if (defaultValue === undefined || NULL_WORD.test(defaultValue)) return undefined;
  return defaultValue.replace(/^'(.*)'$/s, '$1');
}

/** What is written in place of NULL: the column's DEFAULT, or NULL if it has none. */
export function defaultOf(field: Field, context: { readonly timeZone: string }): Datum {
  const { name, type } = field;
  const text = defaultText(field);
  if (text === undefined) return null;
  try {
    return castDatum(text, types.string, type, context);
  } catch (error) {
    throw invalid(`the default of column '${name}' is no ${typeName(type)}: ${messageOf(error)}`);
  }
}
