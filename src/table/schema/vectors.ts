// Paimon's rules for VECTOR columns.
import {
  bareTypeName,
  childTypes,
  type DataType,
  dimensionOf,
  type Field,
  isBlob,
  isFloating,
  isInteger,
  types,
  withNullable,
} from '../../types/data-type.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import { type Options, option, optionTypes } from '../../types/options.ts';

export const vectorColumnOptions = {
  vectorFields: option(optionTypes.names, {
    key: 'vector-field',
    description: 'ARRAY columns that are to be VECTOR, as in Flink, which has no such type.',
  }),
  vectorDimension: option(optionTypes.integer(1), {
    key: 'field.<field>.vector-dim',
    description: "The dimension of a column in 'vector-field'.",
  }),
};

const DIRECTIVE = '__VECTOR_FIELD';

/** Flink has no VECTOR type, so there an array's comment declares one: `__VECTOR_FIELD;128; the real comment`. */
export function withVectorByComment(field: Field): Field {
  const { description: comment, ...bare } = field;
  if (!comment?.startsWith(DIRECTIVE)) return field;
  const [, dimension, rest] = /^;\s*([1-9]\d{0,8})\s*(?:;(.*))?$/s.exec(comment.slice(DIRECTIVE.length)) ?? [];
  if (!dimension || field.type.kind !== 'ARRAY') {
    throw invalid(`to be a vector, '${field.name}' must be an ARRAY with a comment such as '${DIRECTIVE};128'`);
  }
  const description = rest?.trim();
  return { ...bare, type: { ...field.type, dimension: Number(dimension) }, ...(description && { description }) };
}

/** The other way to declare one in Flink. */
export function withDeclaredVectors(fields: readonly Field[], options: Options): Field[] {
  const { vectorFields, vectorDimension } = vectorColumnOptions;
  const named = vectorFields.read(options) ?? [];
  return fields.map((field) => {
    const { name, type } = field;
    if (!named.includes(name) || dimensionOf(type)) return field;
    const dimension = vectorDimension.read(options, name);
    if (type.kind === 'ARRAY' && dimension) return { ...field, type: { ...type, dimension } };
    throw invalid(
      `to be a vector, '${name}' must be an ARRAY, with its length in the option 'field.${name}.vector-dim'`,
    );
  });
}

/** To a query, a VECTOR is a plain array and a BLOB plain bytes. */
export function asQueried(field: Field): Field {
  if (isBlob(field.type)) return { ...field, type: withNullable(types.bytes, field.type.nullable) };
  if (field.type.kind !== 'ARRAY') return field;
  const { dimension: _, ...type } = field.type;
  return { ...field, type };
}

const holdsVector = (type: DataType): boolean =>
  childTypes(type).some((part) => dimensionOf(part) || holdsVector(part));

export function validateVectors(fields: readonly Field[], options: Options): void {
  const { vectorFields } = vectorColumnOptions;
  const stray = vectorFields.read(options)?.find((name) => !fields.some((field) => field.name === name));
  if (stray) throw invalid(`option '${vectorFields.key}' names '${stray}', which is no column`);
  for (const { name, type } of fields) {
    if (holdsVector(type))
      throw unsupported(`a VECTOR inside another type, as in column '${name}',`, {
        remedy: 'make it an ARRAY, or a column of its own',
      });
    const [element] = dimensionOf(type) ? childTypes(type) : [];
    if (element && !isFloating(element) && !isInteger(element) && element.kind !== 'BOOLEAN') {
      throw invalid(`the VECTOR '${name}' can hold floats, integers or booleans, but not ${bareTypeName(element)}`);
    }
  }
}
