// Merges runs, each of which holds a key once, by joining them. The largest then streams past a table of the others,
// where an aggregation would hold every key and copy every value.
import { column } from '../../engine/relation.ts';
import { RowKind } from '../../types/datum.ts';
import { anyPresent, areMany, type ColumnRules } from './column-merge.ts';
import type { Pairwise, Side } from './fold.ts';
import type { MergeTable, RecordFacts, Run, RunMerge } from './merge-engine.ts';
import { groupingFields, orderKey, sequenceTerms, where } from './records.ts';

type SideName = 'earlier' | 'later';

const at = (side: SideName, position: number): string => `${side}.${column(position)}`;
const isIn = (side: SideName): string => `${side}.seq IS NOT NULL`;
const either = (name: string): string => `coalesce(later.${name}, earlier.${name})`;
const ifBoth = (value: string, name: string): string =>
  `CASE WHEN later.seq IS NULL THEN earlier.${name} WHEN earlier.seq IS NULL THEN later.${name} ELSE ${value} END`;

/** Undefined if some field needs to see all records of its key at once. */
export function runJoiner(
  table: MergeTable,
  rules: ColumnRules,
  fields: readonly number[],
  known: RecordFacts,
): RunMerge | undefined {
  if (known.retractions !== false || sequenceTerms(table).length > 0) return undefined;
  const keys = groupingFields(table);
  const columns = fields.map((i) => (keys.includes(i) ? { sql: either(column(i)) } : paired(table, rules, i, known)));
  if (!columns.every((merged) => merged !== undefined)) return undefined;
  const values = columns.map(({ sql }, i) => `${sql} AS ${column(fields[i]!)}`);
  const kind = ifBoth(`${RowKind.insert}::TINYINT`, 'kind');
  const finished = columns.flatMap(({ finish }, i) => {
    const name = column(fields[i]!);
    return finish ? `${finish(name)} AS ${name}` : [];
  });
  return (runs, key) => {
    const sameKey = key.map((i) => `${at('earlier', i)} = ${at('later', i)}`).join(' AND ');
    const records = joined(
      runs,
      (earlier, later) => `SELECT ${values.join(', ')}, ${either('seq')} AS seq, ${kind} AS kind
        FROM (${earlier}) AS earlier FULL JOIN (${later}) AS later ON ${sameKey}`,
    );
    return finished.length === 0 ? records : `SELECT * REPLACE (${finished.join(', ')}) FROM (${records})`;
  };
}

/** Joins the smallest two neighbours first, so that large runs pass through few joins. */
function joined(runs: readonly Run[], join: (earlier: string, later: string) => string): string {
  if (runs.length === 1) return runs[0]!.records;
  const counts = runs.slice(1).map(({ count }, i) => runs[i]!.count + count);
  const count = Math.min(...counts);
  const first = counts.indexOf(count);
  const records = join(runs[first]!.records, runs[first + 1]!.records);
  return joined(runs.toSpliced(first, 2, { records, count }), join);
}

interface PairedColumn extends Pick<Pairwise, 'finish'> {
  readonly sql: string;
}

function paired(table: MergeTable, rules: ColumnRules, position: number, known: RecordFacts): PairedColumn | undefined {
  const { fold, sequence, followsSequence } = rules.rule(position);
  const pairwise = fold.pairwise?.(areMany(known));
  if (!pairwise) return undefined;
  if (!sequence) {
    const side = (name: SideName): Side => ({ value: at(name, position), present: isIn(name) });
    return { ...pairwise, sql: pairwise.sql(side('earlier'), side('later')) };
  }
  if (!table.fields[position]!.type.nullable || !(followsSequence || fold.commutes)) return undefined;
  const side = (name: SideName): Side => {
    const present = anyPresent(sequence.map((i) => at(name, i)));
    return { value: where(present, at(name, position)), present };
  };
  const [earlier, later] = [side('earlier'), side('later')];
  const order = (name: SideName): string =>
    orderKey(
      sequence.map((i) => ({ sql: at(name, i), type: table.fields[i]!.type })),
      `${name}.seq`,
    );
  const value = followsSequence
    ? `CASE WHEN ${later.present} AND (NOT ${earlier.present} OR ${order('later')} > ${order('earlier')})
        THEN ${at('later', position)} ELSE ${earlier.value} END`
    : pairwise.sql(earlier, later);
  return { ...pairwise, sql: ifBoth(value, column(position)) };
}
