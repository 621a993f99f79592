// Between VARIANT and JSON in the engine's SQL. Every database has these functions, so SQL that reads or prints text
// needs no `Work` to call them.
import { types } from '../types/data-type.ts';
import { variantAt } from '../types/variant/extract.ts';
import { tryParseVariant } from '../types/variant/parse-json.ts';
import { variantJson } from '../types/variant/print-json.ts';
import { mapBytes } from './byte-values.ts';
import { quoteText } from './sql-text.ts';
import type { EngineFunction } from './work.ts';

/** Each one's `key` is its name. */
export const VARIANT_TEXT_FUNCTIONS: readonly EngineFunction[] = [
  {
    key: 'lochan_variant_json',
    parameters: [types.variant],
    returns: types.string,
    compute: ([variants]) => mapBytes(variants!, (bytes, start, length) => variantJson(bytes, start, length)),
  },
  {
    key: 'lochan_json_variant',
    parameters: [types.string],
    returns: types.variant,
    compute: ([texts]) => mapBytes(texts!, (bytes, start, length) => tryParseVariant(bytes, start, length, true)),
  },
  {
    key: 'lochan_json_member',
    parameters: [types.string, types.string],
    returns: types.string,
    compute([texts, keys]) {
      const path = keys!.values().slice(0, 1) as string[];
      return mapBytes(texts!, (bytes, start, length) => {
        const object = tryParseVariant(bytes, start, length, true);
        // Text that is no JSON is handed on, for its reader to report.
        if (!object) return bytes.toString('utf8', start, start + length);
        const member = variantAt(path, object);
        const json = member && variantJson(member);
        return json === 'null' ? null : json;
      });
    },
  },
];

export const variantJsonSql = (variant: string): string => `lochan_variant_json(${variant})`;

/** NULL if the text is no JSON. */
export const jsonVariantSql = (text: string): string => `lochan_json_variant(${text})`;

/** The JSON of an object's member, or NULL for null. Unlike the engine's own functions, it keeps all digits. */
export const jsonMemberSql = (object: string, key: string): string =>
  `lochan_json_member(${object}, ${quoteText(key)})`;
