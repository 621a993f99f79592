// Columns that are declared METADATA, and what their connectors know under those keys.
import type { Work } from '../engine/work.ts';
import { castSql } from '../expr/cast.ts';
import { canCast } from '../expr/cast-rules.ts';
import { type DataType, typeName } from '../types/data-type.ts';
import { invalid } from '../types/errors.ts';
import { didYouMean } from '../types/suggest.ts';
import type { ConnectorContext, MetadataField } from './connector.ts';

export function metadataOf<Known extends { readonly type: DataType }>(
  { name, key, type }: MetadataField,
  known: ReadonlyMap<string, Known>,
  use: 'read' | 'write' = 'read',
): Known {
  const metadata = known.get(key);
  if (!metadata) {
    const remedy = didYouMean(key, known.keys()) || `; there are ${[...known.keys()].join(', ')}`;
    throw invalid(`column '${name}' has the unknown metadata key '${key}'${remedy}`);
  }
  if (use === 'read' ? canCast(metadata.type, type) : canCast(type, metadata.type)) return metadata;
  throw invalid(`column '${name}': '${key}' is ${typeName(metadata.type)}, which cannot be cast to ${typeName(type)}`);
}

export function castMetadata(
  sql: string,
  from: DataType,
  to: DataType,
  work: Work,
  { timeZone, environment }: ConnectorContext,
): string {
  const context = { timeZone, now: environment.now(), function: work.function.bind(work), mode: 'cast' } as const;
  return castSql(`(${sql})`, from, to, context);
}
