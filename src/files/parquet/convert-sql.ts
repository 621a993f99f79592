import { member } from '../../engine/relation.ts';
import { engineType, literal } from '../../engine/sql-text.ts';
import { type DataType, entryTypes, type Field, isNested, isVariant, typeName, types } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';

export interface Conversion {
  /** Converts a value that is not nested, or whatever a VARIANT is made from. */
  scalar(sql: string, from: DataType, to: DataType): string;
  /** The position in `from` of the field that feeds the target's field at `position`; -1 if none does. */
  source(from: readonly Field[], field: Field, position: number): number;
  /** Starts the message that says that two types do not fit. */
  readonly subject: string;
}

const cast = (sql: string, type: DataType): string => `CAST(${sql} AS ${engineType(type)})`;

/** Converts each scalar inside a value. ROW fields come out under the engine's names. */
export function convertSql(sql: string, from: DataType, to: DataType, conversion: Conversion, depth = 0): string {
  const inner = (part: string, source: DataType, target: DataType): string =>
    convertSql(part, source, target, conversion, depth + 1);
  const item = `item${depth}`;
  if ((!isNested(from) && !isNested(to)) || to.kind === 'VARIANT') return conversion.scalar(sql, from, to);
  if (from.kind === 'ARRAY' && to.kind === 'ARRAY') {
    const element = inner(item, from.element, to.element);
    if (element === item) return sql;
    if (element === cast(item, to.element)) return cast(sql, to);
    return `list_transform(${sql}, lambda ${item}: ${element})`;
  }
  if ((from.kind === 'MAP' || from.kind === 'MULTISET') && (to.kind === 'MAP' || to.kind === 'MULTISET')) {
    const sides = [`map_keys(${sql})`, `map_values(${sql})`];
    const [keys, values] = sides.map((side, i) =>
      inner(side, types.array(entryTypes(from)[i]!), types.array(entryTypes(to)[i]!)),
    );
    if (keys === sides[0] && values === sides[1]) return sql;
    // Making a map checks its keys for repeats, which costs ten times as much as decoding it.
    const onlyCasts = [keys, values].every((side, i) =>
      [sides[i], cast(sides[i]!, types.array(entryTypes(to)[i]!))].includes(side),
    );
    return onlyCasts ? cast(sql, to) : `map(${keys}, ${values})`;
  }
  if (from.kind === 'ROW' && to.kind === 'ROW') {
    const members = to.fields.map((field, position) => {
      const source = conversion.source(from.fields, field, position);
      const value =
        source < 0
          ? literal(null, field.type)
          : inner(`struct_extract_at(${sql}, ${source + 1})`, from.fields[source]!.type, field.type);
      return `${member(position)}: ${value}`;
    });
    return `CASE WHEN ${sql} IS NOT NULL THEN {${members.join(', ')}} END`;
  }
  throw invalid(`${conversion.subject} holds ${typeName(from)}, which cannot be read as ${typeName(to)}`);
}

export const holdsVariants = (fields: readonly Field[]): boolean =>
  fields.some(({ type }) => containsType(type, isVariant));

/** Whether a type, or any type inside it, passes the test. */
export function containsType(type: DataType, test: (type: DataType) => boolean): boolean {
  if (type.kind === 'ROW') return type.fields.some((field) => containsType(field.type, test));
  if (type.kind === 'ARRAY') return containsType(type.element, test);
  if (type.kind === 'MAP' || type.kind === 'MULTISET') return entryTypes(type).some((side) => containsType(side, test));
  return test(type);
}
