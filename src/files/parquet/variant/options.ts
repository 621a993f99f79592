import { JsonObject } from '../../../format/json.ts';
import { decodeType } from '../../../format/type-json.ts';
import { bareTypeName, type DataType, type Field, isVariant } from '../../../types/data-type.ts';
import { invalid } from '../../../types/errors.ts';
import { type Options, type OptionType, option, optionTypes } from '../../../types/options.ts';
import { didYouMean } from '../../../types/suggest.ts';

export const MOST_SHREDDED_DEPTH = 50;
/** The engine takes time exponential in the depth of lists. */
export const MOST_SHREDDED_ARRAYS = 8;

const columnShapes: OptionType<readonly Field[]> = {
  expected: 'a ROW type as JSON, such as {"type":"ROW","fields":[{"name":"v","type":"BIGINT"}]}',
  parse(text) {
    try {
      // Field ids mean nothing here, and may be left out.
      const type: unknown = JSON.parse(text, (_, part) =>
        typeof part?.name === 'string' ? { ...part, id: 0n } : part,
      );
      const row = decodeType(new JsonObject({ type }, 'a shredding schema'), 'type');
      return row.kind === 'ROW' ? row.fields : undefined;
    } catch {
      return undefined;
    }
  },
};

export const variantOptions = {
  shreddingSchema: option(columnShapes, {
    key: 'variant.shreddingSchema',
    aliases: ['parquet.variant.shreddingSchema'],
    description:
      'For each [VARIANT](../store/variant.md) column that it names, the parts that get typed columns of their own.',
  }),
  infers: option(optionTypes.boolean, {
    key: 'variant.inferShreddingSchema',
    default: 'false',
    description: 'Without a shredding schema, each write works one out from its first rows.',
  }),
  sampleRows: option(optionTypes.integer(1), {
    key: 'variant.shredding.maxInferBufferRow',
    default: '4096',
    description: 'The rows from which a shredding schema is inferred.',
  }),
  mostFields: option(optionTypes.integer(0), {
    key: 'variant.shredding.maxSchemaWidth',
    default: '300',
    description: 'The most fields of an inferred schema. Frequent ones come first.',
  }),
  mostDepth: option(optionTypes.integer(0), {
    key: 'variant.shredding.maxSchemaDepth',
    default: String(MOST_SHREDDED_DEPTH),
    description: 'How many objects and arrays deep an inferred schema reaches; never more than the default.',
  }),
  leastShare: option(optionTypes.share, {
    key: 'variant.shredding.minFieldCardinalityRatio',
    default: '0.1',
    description: 'The share of the sampled variants that must have a field for it to be shredded.',
  }),
  prunes: option(optionTypes.boolean, {
    key: 'variant.read.pushdown.enabled',
    default: 'true',
    description: 'A batch query reads only the parts of a VARIANT that it names.',
  }),
};

export function checkShreddingSchema(options: Options, fields: readonly Field[]): void {
  const { shreddingSchema } = variantOptions;
  const refusal = (problem: string): Error => invalid(`option '${shreddingSchema.key}' ${problem}`);
  const check = (type: DataType, place: string, depth: number, arrays: number): void => {
    if (arrays > MOST_SHREDDED_ARRAYS) throw refusal(`may nest at most ${MOST_SHREDDED_ARRAYS} arrays`);
    if (depth > MOST_SHREDDED_DEPTH) throw refusal(`may nest at most ${MOST_SHREDDED_DEPTH} levels deep`);
    if (type.kind === 'MAP' || type.kind === 'MULTISET' || type.kind === 'TIME') {
      throw refusal(`gives '${place}' the type ${bareTypeName(type)}, which cannot be shredded; leave it out`);
    }
    if (type.kind === 'ARRAY') check(type.element, `${place}[]`, depth + 1, arrays + 1);
    if (type.kind !== 'ROW') return;
    const names = new Set(type.fields.map(({ name }) => name).filter(isShreddable));
    if (names.size === 0 || names.size < type.fields.length) {
      throw refusal(`must give '${place}' at least one field, each with a name of its own`);
    }
    for (const field of type.fields) check(field.type, `${place}.${field.name}`, depth + 1, arrays);
  };
  const columns = fields.filter(({ type }) => isVariant(type)).map(({ name }) => name);
  for (const { name, type } of shreddingSchema.read(options) ?? []) {
    if (!columns.includes(name))
      throw refusal(`names '${name}', which is no VARIANT column${didYouMean(name, columns)}`);
    check(type, name, 0, 0);
  }
}

/** Java takes no name of only spaces and control characters for a field, and the engine's names end at U+0000. */
export const isShreddable = (key: string): boolean => /[^\s\p{Cc}]/u.test(key) && !key.includes('\0');
