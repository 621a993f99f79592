// Turns a request's variants into groups of plain columns, which is all that the engine's writer then sees.
import { mapBytes } from '../../../engine/byte-values.ts';
import { column } from '../../../engine/relation.ts';
import { selectList } from '../../../engine/sql-text.ts';
import type { EngineFunction, Work } from '../../../engine/work.ts';
import { workFunction } from '../../../engine/work-function.ts';
import { type DataType, isVariant, types } from '../../../types/data-type.ts';
import { metadataEnd } from '../../../types/variant/dictionary.ts';
import type { WriteRequest } from '../../file-format.ts';
import { containsType, convertSql } from '../convert-sql.ts';
import { ShapeInference } from './infer.ts';
import { PLAIN_LAYOUT, shreddedLayout } from './layout.ts';
import { variantOptions } from './options.ts';
import { shred } from './shred.ts';

const METADATA_LENGTH: EngineFunction = {
  key: 'length of variant metadata',
  parameters: [types.variant],
  returns: types.int,
  compute: ([variants]) =>
    mapBytes(variants!, (bytes, start, length) => metadataEnd(bytes, start, start + length) - start),
};

export async function withVariantsLaidOut(work: Work, request: WriteRequest): Promise<WriteRequest> {
  const shapes = await shapesOf(work, request);
  const replaced: string[] = [];
  const fields = request.fields.map((field, position) => {
    if (!containsType(field.type, isVariant)) return field;
    const name = column(position);
    const shape = shapes.get(position) ?? types.variant;
    const type = isVariant(shape) ? plainLayout(field.type) : shreddedLayout(shape);
    const sql = isVariant(shape) ? plainSql(work, name, field.type) : shreddedSql(work, name, type);
    replaced.push(`${sql} AS ${name}`);
    return { ...field, type };
  });
  return { ...request, fields, sql: `SELECT * REPLACE (${replaced.join(', ')}) FROM (${request.sql})` };
}

function shreddedSql(work: Work, variant: string, layout: DataType): string {
  const compute: EngineFunction['compute'] = ([variants]) => shred(variants!, layout);
  return workFunction(work, { parameters: [types.variant], returns: layout, compute })(variant);
}

function plainSql(work: Work, sql: string, type: DataType): string {
  const split = (variant: string): string => {
    const length = `${work.function(METADATA_LENGTH)}(${variant})`;
    const parts = `{f0: (${variant})[cut + 1:], f1: (${variant})[:cut]}`;
    return `invoke(lambda cut: CASE WHEN cut IS NOT NULL THEN ${parts} END, ${length})`;
  };
  const scalar = (value: string, from: DataType): string => (isVariant(from) ? split(value) : value);
  return convertSql(sql, type, type, { scalar, source: (_, __, position) => position, subject: sql });
}

function plainLayout(type: DataType): DataType {
  if (type.kind === 'ROW')
    return { ...type, fields: type.fields.map((field) => ({ ...field, type: plainLayout(field.type) })) };
  if (type.kind === 'MAP') return { ...type, key: plainLayout(type.key), value: plainLayout(type.value) };
  if ('element' in type) return { ...type, element: plainLayout(type.element) };
  return isVariant(type) ? PLAIN_LAYOUT : type;
}

/** By position. Variants inside other types are not shredded. */
async function shapesOf(
  work: Work,
  { fields, options, sql }: WriteRequest,
): Promise<Map<number, DataType | undefined>> {
  const positions = fields.flatMap(({ type }, position) => (isVariant(type) ? [position] : []));
  const given = variantOptions.shreddingSchema.read(options);
  if (given || positions.length === 0 || !variantOptions.infers.read(options)) {
    return new Map(positions.map((at) => [at, given?.find(({ name }) => name === fields[at]!.name)?.type]));
  }
  const inferences = positions.map(() => new ShapeInference(options));
  const rows = Math.min(variantOptions.sampleRows.read(options), Number.MAX_SAFE_INTEGER);
  const sample = {
    sql: `SELECT ${selectList(positions.map(column))} FROM (${sql}) LIMIT ${rows}`,
    types: positions.map(() => types.variant),
  };
  for await (const vectors of work.vectors(sample)) {
    for (const [i, inference] of inferences.entries())
      vectors[i]!.forEachBytes((_, bytes, start, length) => inference.observe(bytes, start, length));
  }
  return new Map(positions.map((position, i) => [position, inferences[i]!.shape()]));
}
