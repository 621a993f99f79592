import { type Batch, batchOf, column, rowsOf } from '../../engine/relation.ts';
import { engineType, quoteText } from '../../engine/sql-text.ts';
import type { Staged, Work } from '../../engine/work.ts';
import { ALWAYS, allOf, columnsOf, isAlways, type Predicate, predicateSql } from '../../expr/predicate.ts';
import { scoreOf } from '../../format/vector-index/metric.ts';
import { type DataType, types } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import { startModeOf } from '../history/start-options.ts';
import { emptyMask, hide, inverted, type Mask } from '../scan/masks.ts';
import { scanOptions } from '../scan/options.ts';
import { allFields, type PlacedFile, readRecords } from '../scan/records.ts';
import type { Table } from '../table.ts';
import { splitsColumns } from '../tracking/options.ts';
import { rowIdColumn, withRowIds } from '../tracking/row-ids.ts';
import { type Found, MOST_NEIGHBOURS, type RowFilter, type TableSearch } from './request.ts';
import { valuesAt } from './rows-by-id.ts';
import { searchByScan } from './scan-search.ts';
import { planSearch, Searcher } from './searcher.ts';
import { rangeWith, requireVectors } from './vectors.ts';

/** The query's number, the place among all hits, the row id and the score. */
const HIT_TYPES = [types.bigint, types.bigint, types.bigint, types.float];
/** The rows of so few hits are read one by one, or at least only from the row groups that hold them. */
const FEW_HITS = 1000;

const typesFound = (table: Table, { columns }: TableSearch): DataType[] => [
  ...table.typesOf(columns),
  types.float,
  types.bigint,
];

const namesFound = ({ columns }: TableSearch): string[] => [...columns.map((_, i) => column(i)), 'score', 'query'];

/** As a query. */
export async function searchTable(
  work: Work,
  table: Table,
  request: TableSearch,
  partitions: Predicate,
): Promise<{ sql: string; summary: string }> {
  const { rows, summary } = await find(work, table, request, partitions);
  if (typeof rows === 'string') return { sql: rows, summary };
  const { sql } = await work.load(typesFound(table, request), [rows]);
  return { sql: `SELECT * FROM (${sql}) AS found(${namesFound(request)})`, summary };
}

/** As values, which may need no query at all. */
export async function nearestRows(
  work: Work,
  table: Table,
  request: TableSearch,
  partitions: Predicate,
): Promise<Batch> {
  const { rows } = await find(work, table, request, partitions);
  if (typeof rows !== 'string') return rows;
  const columns = namesFound(request);
  return batchOf(await work.rows(`SELECT ${columns} FROM (${rows})`, typesFound(table, request)), columns.length);
}

async function find(work: Work, table: Table, given: TableSearch, partitions: Predicate): Promise<Found> {
  const request = isAlways(partitions) ? given : { ...given, filter: narrowed(table, given.filter, partitions) };
  const { limit } = request;
  if (!(limit >= 1 && limit <= MOST_NEIGHBOURS))
    throw invalid(`top_k must be from 1 to ${MOST_NEIGHBOURS}, not ${limit}`);
  if (startModeOf(table.options) === 'incremental')
    throw unsupported('a vector search of the changes between snapshots', { remedy: 'search one snapshot' });
  requireVectors({ table, position: request.column });
  const isByRowId = splitsColumns(table) && !scanOptions.fallbackBranch.read(table.options);
  return isByRowId ? searchByRowId(work, withRowIds(table), request) : searchByScan(work, table, request);
}

function narrowed(table: Table, filter: RowFilter | undefined, predicate: Predicate): RowFilter {
  return {
    sql: `(${filter?.sql ?? true}) AND ${predicateSql(predicate, table.typesOf(allFields(table)))}`,
    columns: [...new Set([...(filter?.columns ?? []), ...columnsOf(predicate)])],
    predicate: allOf([filter?.predicate ?? ALWAYS, predicate]),
  };
}

async function searchByRowId(work: Work, table: Table, request: TableSearch): Promise<Found> {
  const source = { table, position: request.column };
  const plan = await planSearch(work, source, request.filter);
  const searcher = new Searcher(work, source, plan);
  const marks = new Map<PlacedFile, Mask>();
  let [query, place] = [0n, 0n];
  async function* hitBatches(): AsyncGenerator<Batch> {
    for await (const queries of request.queries) {
      const columns: [bigint[], bigint[], bigint[], number[]] = [[], [], [], []];
      for (const neighbours of await searcher.search(queries, request.limit)) {
        for (const { id, distance } of neighbours) {
          mark(marks, rangeWith(plan.ranges, id), id);
          columns[0].push(query);
          columns[1].push(place++);
          columns[2].push(BigInt(id));
          columns[3].push(Math.fround(scoreOf(distance, plan.metric)));
        }
        query++;
      }
      yield { length: columns[0].length, columns };
    }
  }
  const hits = await gather(work, hitBatches());
  const exact = plan.uncovered.reduce((sum, { start, end }) => sum + end - start, 0);
  const index = plan.shards[0] ? `${plan.shards[0].entry.file.type} shards: ${plan.shards.length}, ` : '';
  const summary = `nearest ${request.limit} by ${plan.metric}, ${index}rows without an index: ${exact}`;
  if ('length' in hits && hits.length > 0) {
    const [queries, , ids, scores] = hits.columns as Datum[][];
    const searched = { ...source, dimension: searcher.dimension! };
    const values = await valuesAt(work, searched, plan.ranges, request.columns, ids!.map(Number));
    if (values) return { rows: { length: hits.length, columns: [...values, scores!, queries!] }, summary };
  }
  // The hits are live, so deletion vectors need no look. A few are picked out by their ids, which costs less than a mask.
  const ranges = [...marks].map(([range, mask]) => ({
    ...range,
    deleted: undefined,
    hidden: 'length' in hits ? undefined : inverted(mask),
  }));
  return { rows: await withRows(work, table, ranges, request.columns, hits), summary };
}

function mark(marks: Map<PlacedFile, Mask>, range: PlacedFile, id: number): void {
  if (!marks.has(range)) marks.set(range, emptyMask(range.file.rowCount));
  hide(marks.get(range)!, id - range.file.firstRowId!);
}

/** Many hits go to the engine as they come. */
async function gather(work: Work, batches: AsyncGenerator<Batch>): Promise<Batch | Staged> {
  const seen: Batch[] = [];
  for (let count = 0; count <= FEW_HITS; count += seen.at(-1)!.length) {
    const { value, done } = await batches.next();
    if (done) return batchOf(seen.flatMap(rowsOf), HIT_TYPES.length);
    seen.push(value);
  }
  async function* all(): AsyncIterable<Batch> {
    yield* seen;
    yield* batches;
  }
  return work.load(HIT_TYPES, all());
}

function listed({ columns }: Batch): string {
  return `SELECT ${HIT_TYPES.map((type, i) => `unnest(${quoteText(`[${columns[i]}]`)}::${engineType(type)}[])`)}`;
}

async function withRows(
  work: Work,
  table: Table,
  ranges: readonly PlacedFile[],
  columns: readonly number[],
  hits: Batch | Staged,
): Promise<string> {
  const [sql, ids] = 'length' in hits ? [listed(hits), hits.columns[2]] : [hits.sql];
  const id = rowIdColumn(table);
  const values = columns.map(
    (position, i) => `${position === id ? 'id' : `stored.${column(position)}`} AS ${column(i)}, `,
  );
  const select = `SELECT ${values.join('')}score, query FROM (${sql}) AS hits(query, place, id, score)`;
  if (columns.every((position) => position === id)) return select;
  const wanted: Predicate = ids ? { kind: 'in', column: id, values: ids } : ALWAYS;
  const fields = [...new Set([...columns, id])].sort((a, b) => a - b);
  return `${select} JOIN (${await readRecords(work, table, ranges, fields, wanted)}) AS stored ON stored.${column(id)} = id ORDER BY place`;
}
