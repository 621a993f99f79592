// Paimon's rules for VECTOR columns.
import { partsOf } from '../../expr/cast-rules.ts';
import {
  bareTypeName,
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

/** To a query, a VECTOR is a plain array and a BLOB plain bytes. */
export function asQueried(field: Field): Field {
  if (isBlob(field.type)) return { ...field, type: withNullable(types.bytes, field.type.nullable) };
  if (field.type.kind !== 'ARRAY') return field;
  const { dimension: _, ...type } = field.type;
  return { ...field, type };
}

const holdsVector = (type: DataType): boolean => partsOf(type).some((part) => dimensionOf(part) || holdsVector(part));

export function validateVectors(fields: readonly Field[]): void {
  for (const { name, type } of fields) {
    if (holdsVector(type)) throw unsupported(`a VECTOR inside another type, as in column '${name}',`);
    const [element] = dimensionOf(type) ? partsOf(type) : [];
    if (element && !isFloating(element) && !isInteger(element) && element.kind !== 'BOOLEAN') {
      throw invalid(`the VECTOR '${name}' can hold floats, integers or booleans, but not ${bareTypeName(element)}`);
    }
  }
}
