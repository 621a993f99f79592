// Rows are decoded by the definition that a job has followed, so what the server says of them must agree with it.
import { invalid, LochanError } from '../../../types/errors.ts';
import type { MappedColumn } from '../binlog/table-map.ts';
import { INTEGER_TYPES } from '../schema/table.ts';
import type { ResultColumn } from '../wire/connection.ts';
import { FieldType } from '../wire/field-types.ts';
import type { ColumnPlan } from './column-plan.ts';

export function checkTableMap(plans: readonly ColumnPlan[], mapped: readonly MappedColumn[]): void {
  const difference =
    mapped.length === plans.length
      ? plans.map((plan, i) => mappedDifference(plan, mapped[i]!)).find(Boolean)
      : `the binlog has ${mapped.length} columns where ${plans.length} are known`;
  if (!difference) return;
  throw invalid(
    `${difference}. The table was altered in a way that the binlog does not show, or the job's starting position ` +
      'is before an ALTER TABLE; copy the table again',
  );
}

function mappedDifference({ source, logged }: ColumnPlan, mapped: MappedColumn): string | undefined {
  const { name, type, length = 0, scale = 0, charset = 'binary' } = source;
  if (mapped.name !== undefined && mapped.name.toLowerCase() !== name.toLowerCase()) {
    return `the binlog has the column ${mapped.name} where ${name} is known`;
  }
  if (mapped.charset !== undefined && mapped.type === logged && mapped.charset !== charset) {
    return `column ${name} is in the character set ${mapped.charset} in the binlog, not in ${charset}`;
  }
  const same =
    mapped.type === logged &&
    (!hasSign(source.type) || (mapped.unsigned ?? !!source.unsigned) === !!source.unsigned) &&
    (!HAVE_SCALE.has(logged) || mapped.scale === scale) &&
    (!['decimal', 'bit', 'binary'].includes(type) || mapped.length === length);
  return same
    ? undefined
    : `column ${name} has another type in the binlog than the ${type.toUpperCase()} that is known`;
}

const hasSign = (type: string): boolean => (INTEGER_TYPES as readonly string[]).includes(type);
const HAVE_SCALE = new Set<number>([FieldType.decimal, FieldType.time2, FieldType.datetime2, FieldType.timestamp2]);

/** Results name these types otherwise than table maps do. Text and bytes of every kind are read alike. */
const RESULT_TYPES = new Map<number, number>([
  [FieldType.time2, FieldType.time],
  [FieldType.datetime2, FieldType.datetime],
  [FieldType.timestamp2, FieldType.timestamp],
  ...[FieldType.varchar, FieldType.varString, FieldType.string, FieldType.enum, FieldType.set, 249, 250, 251].map(
    (type) => [type, FieldType.blob] as const,
  ),
]);

export function checkResult(plans: readonly ColumnPlan[], columns: readonly ResultColumn[]): void {
  const family = (type: number): number => RESULT_TYPES.get(type) ?? type;
  const changed = plans.find(({ source, logged }, i) => {
    const { type, unsigned, scale } = columns[i]!;
    return (
      family(type) !== family(logged) ||
      (hasSign(source.type) && unsigned !== !!source.unsigned) ||
      (HAVE_SCALE.has(logged) && scale !== (source.scale ?? 0))
    );
  });
  if (changed) throw new LochanError('conflict', `column ${changed.source.name} has changed its type`);
}
