// Turns a request's variants into plain columns, which is all that the engine's writer then sees.

import { mapBytes } from '../../../engine/byte-values.ts';
import { column } from '../../../engine/relation.ts';
import { selectList } from '../../../engine/sql-text.ts';
import type { EngineFunction, Work } from '../../../engine/work.ts';
import { workFunction } from '../../../engine/work-function.ts';
import { type DataType, isVariant, types } from '../../../types/data-type.ts';
import { metadataEnd } from '../../../types/variant/dictionary.ts';
import type { WriteRequest } from '../../file-format.ts';
import { containsType, convertSql } from '../convert-sql.ts';
import type { LaidOut } from '../layout.ts';
import { ShapeInference } from './infer.ts';
import { shreddedLayout } from './layout.ts';
import { variantOptions } from './options.ts';
import { shred } from './shred.ts';

const METADATA_LENGTH: EngineFunction = {
  key: 'length of variant metadata',
  parameters: [types.variant],
  returns: types.int,
  compute: ([variants]) =>
    mapBytes(variants!, (bytes, start, length) => metadataEnd(bytes, start, start + length) - start),
};

/**
 * A shredded column becomes a ROW. Any other is written twice: once with each variant's value in its place, and once,
 * after all fields, with its metadata. The engine marks all that it writes as optional, and only thus do the two get the
 * levels of the required members of an optional group, which PyPaimon insists on. `layOut` joins them.
 */
export async function withVariantsLaidOut(work: Work, request: WriteRequest): Promise<LaidOut> {
  const shapes = await shapesOf(work, request);
  const replaced: string[] = [];
  const added: string[] = [];
  const twins: string[] = [];
  const fields = request.fields.map((field, position) => {
    if (!containsType(field.type, isVariant)) return field;
    const name = column(position);
    const shape = shapes.get(position) ?? types.variant;
    if (!isVariant(shape)) {
      const type = shreddedLayout(shape);
      replaced.push(`${shreddedSql(work, name, type)} AS ${name}`);
      return { ...field, type };
    }
    replaced.push(`${sliceSql(work, name, field.type, (length) => `${length} + 1:`)} AS ${name}`);
    twins.push(`${name}_metadata`);
    added.push(`, ${sliceSql(work, name, field.type, (length) => `:${length}`)} AS ${twins.at(-1)}`);
    return field;
  });
  const sql = `SELECT * REPLACE (${replaced.join(', ')})${added.join('')} FROM (${request.sql})`;
  return { ...request, fields, sql, twins };
}

function shreddedSql(work: Work, variant: string, layout: DataType): string {
  const compute: EngineFunction['compute'] = ([variants]) => shred(variants!, layout);
  return workFunction(work, { parameters: [types.variant], returns: layout, compute })(variant);
}

/** The value with only a range of the bytes of each variant in it. */
function sliceSql(work: Work, sql: string, type: DataType, range: (metadataLength: string) => string): string {
  const scalar = (value: string, from: DataType): string =>
    isVariant(from) ? `(${value})[${range(`${work.function(METADATA_LENGTH)}(${value})`)}]` : value;
  return convertSql(sql, type, type, { scalar, source: (_, __, position) => position, subject: sql });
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
