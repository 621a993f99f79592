import type { CaptureSource } from '../../connectors/capture.ts';
import type { Expression, SelectItem } from '../../sql/parse/ast.ts';
import { childrenOf } from '../../sql/parse/children.ts';
import type { Place } from '../../table/schema/edit-columns.ts';
import { sha256 } from '../../types/digest.ts';

export interface ProjectionItem extends SelectItem {
  readonly comment?: string | undefined;
  readonly place?: Place;
}

/** What is done to each row on its way to a sink. */
export interface Transform {
  /** A later column takes the place of an earlier one of its name. */
  readonly projection: readonly ProjectionItem[];
  /** It sees the projection's columns, and behind them the source's. */
  readonly filter?: Expression | undefined;
  /** In place of the source's. */
  readonly primaryKey?: readonly string[] | undefined;
  /** Columns that go before the source's key, if it has one. */
  readonly keyPrefix?: readonly string[];
  /** A deleted row is written once more instead. */
  readonly softDelete?: boolean;
  /** Integers become BIGINT, FLOAT becomes DOUBLE, and all text STRING. */
  readonly normalizesTypes?: boolean;
  /** The time zone, if the user has chosen one. */
  readonly statedZone?: string | undefined;
  /** Functions and LIKE mean what they do in Flink CDC. */
  readonly cdcDialect?: boolean;
}

/** Qualifies a column of the source's metadata, which a table's own column of that name would hide. */
export const METADATA = '__metadata__';

export function expressionsOf({ projection, filter }: Transform): Expression[] {
  return [...projection.map(({ expression }) => expression), ...(filter ? [filter] : [])];
}

/** All the columns and functions that they name. */
export function namesIn(expressions: readonly Expression[]): Set<string> {
  const names = new Set<string>();
  const pending = [...expressions];
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (next.kind === 'name' || next.kind === 'call') names.add(next.parts.at(-1)!);
    if (next.kind === 'operator') names.add(next.name);
    for (const child of childrenOf(next)) pending.push(child);
  }
  return names;
}

/** The keys of the source's metadata that the transforms may mean. */
export function metadataIn(source: CaptureSource, transforms: readonly Transform[]): string[] {
  const named = namesIn(transforms.flatMap(expressionsOf));
  return source.metadata.flatMap(({ name }) => (named.has(name) ? name : []));
}

/** It changes with the transform's meaning, but not with its layout. Undefined if rows pass as they are. */
export function digestOf(transform: Transform | undefined): string | undefined {
  if (!transform) return undefined;
  const { projection, filter, primaryKey, softDelete, normalizesTypes } = transform;
  const keepsAll = projection.length === 1 && projection[0]!.expression.kind === 'star';
  if (keepsAll && !filter && !primaryKey && !softDelete && !normalizesTypes) return undefined;
  const computes = expressionsOf(transform).some(({ kind }) => kind !== 'star' && kind !== 'name');
  const zone = computes ? transform.statedZone : undefined;
  const text = JSON.stringify([projection, filter, primaryKey, !!softDelete, !!normalizesTypes, zone], (key, value) =>
    key === 'at' || key === 'comment' ? undefined : typeof value === 'bigint' ? String(value) : value,
  );
  return sha256(text).slice(0, 16);
}
