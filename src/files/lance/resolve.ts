import { bareTypeName, type DataType, type Field } from '../../types/data-type.ts';
import { unsupported } from '../../types/errors.ts';
import { lanceFormat } from './format.ts';
import { NO_PARENT, type StoredField } from './metadata.ts';
import type { Page } from './page.ts';
import { readsAs } from './types.ts';

/** A field that is read, with the pages that hold it. */
export interface StoredColumn<P extends Page = Page> {
  readonly type: DataType;
  readonly logicalType: string;
  readonly pages: readonly P[];
  /** By the fields or the element of `type`. Undefined for one that the file lacks. */
  readonly children: readonly (StoredColumn<P> | undefined)[];
}

/** Finds `fields` by name among a file's. `pagesAt` takes a position in `stored`. */
export function resolveColumns<P extends Page>(
  stored: readonly StoredField[],
  fields: readonly Field[],
  pagesAt: (index: number) => readonly P[],
): (StoredColumn<P> | undefined)[] {
  const byParent = new Map<number, Map<string, number>>();
  for (const [index, { parentId = 0, name = '' }] of stored.entries()) {
    byParent.set(parentId, (byParent.get(parentId) ?? new Map<string, number>()).set(name, index));
  }
  const resolve = (index: number | undefined, type: DataType): StoredColumn<P> | undefined => {
    if (index === undefined) return undefined;
    const { id = 0, name, logicalType = '' } = stored[index]!;
    if (logicalType === 'null') return undefined;
    if (lanceFormat.cannotHold!(type)) throw unsupported(`the ${type.kind} '${name}' in a Lance file`);
    if (!readsAs(logicalType, type))
      throw new Error(`it holds '${name}' as ${logicalType}, not as ${bareTypeName(type)}`);
    const inside = byParent.get(id) ?? new Map<string, number>();
    const children =
      type.kind === 'ARRAY'
        ? [resolve([...inside.values()][0], type.element)]
        : (type.kind === 'ROW' ? type.fields : []).map((field) => resolve(inside.get(field.name), field.type));
    return { type, logicalType, pages: pagesAt(index), children };
  };
  return fields.map(({ name, type }) => resolve(byParent.get(NO_PARENT)?.get(name), type));
}
