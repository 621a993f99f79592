// Which columns are the same: before and after a change, and in a captured table and its sink.
import type { CapturedTable } from '../../connectors/capture.ts';
import type { Feed } from '../ledger.ts';
import { columnFor } from '../rows/convert.ts';
import type { Destination } from '../sync.ts';
import type { Shape, ShapedColumn } from '../transform/compile.ts';
import type { ColumnChange } from './columns.ts';
import type { Draft } from './draft.ts';

export function sinkKeyOf({ primaryKey }: Shape, { aliases = {} }: Feed): string[] {
  return primaryKey.map((name) => Object.keys(aliases).find((key) => aliases[key] === name) ?? name);
}

export function followsKey(
  table: CapturedTable,
  shape: Shape,
  { transform }: Destination,
  draft: Draft,
  feed: Feed,
): true | undefined {
  const sources = draft.definition!.primaryKey.map((name) => {
    const position = columnFor({ shape, aliases: feed.aliases }, name)?.repeats;
    return position === undefined ? undefined : table.fields[position]!.name;
  });
  const sameKey =
    sources.length === table.primaryKey.length && table.primaryKey.every((name) => sources.includes(name));
  return (sameKey && !shape.condition && !shape.readsKind && !transform?.softDelete) || undefined;
}

/** A column that repeats one of the source's follows it through a rename. Any other is known by its name. */
export function columnChanges(before: Shape, after: Shape, origins: readonly (number | undefined)[]): ColumnChange[] {
  const unmatched = new Set(before.columns);
  const remaining = after.columns.map(({ field, repeats }): ColumnChange => {
    const isSame = (old: ShapedColumn): boolean =>
      repeats !== undefined && old.repeats !== undefined
        ? old.repeats === origins[repeats]
        : old.field.name === field.name;
    const old = [...unmatched].find(isSame);
    unmatched.delete(old!);
    return { before: old?.field, after: field };
  });
  return [...[...unmatched].map(({ field }) => ({ before: field, after: undefined })), ...remaining];
}
