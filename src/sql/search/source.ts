// A vector search, as a source. Its fields are the table's, then the score, and then the query vector.
import { column, type Relation } from '../../engine/relation.ts';
import { selectList } from '../../engine/sql-text.ts';
import type { Work } from '../../engine/work.ts';
import { type Field, types } from '../../types/data-type.ts';
import { unsupported } from '../../types/errors.ts';
import { evaluate, foldConstants } from '../emit/relation.ts';
import { ScalarWriter } from '../emit/scalars.ts';
import type { Column, Scalar } from '../plan/plan.ts';
import { renamed } from '../plan/push-predicates.ts';
import { impliedBy } from '../plan/to-predicate.ts';
import { columnsIn } from '../plan/traverse.ts';
import type { Scan, ScanRequest, SearchRequest, Source, SourceLookup } from '../ports.ts';

export const SCORE = '__paimon_search_score';
export const QUERY_TYPE = types.array(types.float);

export class SearchSource implements Source {
  readonly fields: readonly Field[];
  readonly identity: string | undefined;
  /** What a row must meet to be ranked at all. It reads only `columns`. */
  condition: Scalar | undefined;

  constructor(
    private readonly table: Source,
    /** The table's fields, as the plan knows them. */
    readonly columns: readonly Column[],
    private readonly request: Pick<SearchRequest, 'column' | 'limit'>,
    readonly vector: Scalar,
    score: Field,
    private readonly timeZone: string,
  ) {
    this.fields = [...table.fields, score, { name: 'query_vector', type: QUERY_TYPE }];
    this.identity = table.identity;
  }

  get queryField(): number {
    return this.fields.length - 1;
  }

  /** Each row of another table has its own query. */
  get isCorrelated(): boolean {
    return columnsIn(this.vector).length > 0;
  }

  /** The request's filter and limit apply to the rows that were found, so they are not passed on. */
  async scan(work: Work, { columns, limit }: ScanRequest): Promise<Scan> {
    if (this.isCorrelated && limit !== 0)
      throw unsupported('in a stream, a VECTOR_SEARCH for each row inside a subquery', {
        remedy: 'join it with LATERAL TABLE in the outer query',
      });
    const [vector] = limit === 0 ? [null] : await evaluate([this.vector], { work, timeZone: this.timeZone });
    return this.find(work, columns, [vector === null ? [] : [vector as number[]]]);
  }

  get lookup(): SourceLookup | undefined {
    if (!this.isCorrelated) return undefined;
    return {
      primaryKey: [],
      open: (_, { columns, keys }) => ({
        rows: (work, probe) =>
          this.searchEach(work, columns, `SELECT ${column(keys.indexOf(this.queryField))} FROM (${probe.sql})`),
      }),
    };
  }

  /** `vectors` is a query of one column. Each distinct vector is searched for once. */
  async searchEach(work: Work, fields: readonly number[], vectors: string): Promise<Scan> {
    const sql = `SELECT DISTINCT c0 FROM (${vectors}) AS queries(c0) WHERE c0 IS NOT NULL`;
    const queries = await work.stage({ sql, types: [QUERY_TYPE] });
    const numbered = `SELECT row_number() OVER (ORDER BY rowid) - 1 AS query, c0 AS vector FROM ${queries.table}`;
    return this.find(work, fields, batchesOf(work, queries), numbered);
  }

  private async find(
    work: Work,
    fields: readonly number[],
    queries: SearchRequest['queries'],
    numbered?: string,
  ): Promise<Scan> {
    const columns = fields.filter((field) => field < this.columns.length);
    const found = await this.table.search!(work, {
      ...this.request,
      columns,
      queries,
      filter: await this.filter(work),
    });
    const score = `CAST(score AS ${this.fields[this.columns.length]!.type.kind})`;
    const values = fields.map((field) =>
      field === this.queryField ? 'vector' : field === this.columns.length ? score : column(columns.indexOf(field)),
    );
    return {
      sql: `SELECT ${selectList(values)} FROM (${found.sql})${numbered ? ` JOIN (${numbered}) USING (query)` : ''}`,
      types: fields.map((field) => this.fields[field]!.type),
      summary: found.summary,
    };
  }

  private async filter(work: Work): Promise<SearchRequest['filter']> {
    const { condition, timeZone } = this;
    if (!condition) return undefined;
    const positions = new Map(this.columns.map(({ id }, position) => [id, position]));
    const writer = new ScalarWriter(
      () => '',
      ({ id }) => column(positions.get(id)!),
    );
    const { predicate } = impliedBy(condition, await foldConstants([condition], { work, timeZone }));
    return {
      sql: writer.scalar(condition),
      columns: [...new Set(columnsIn(condition).map(({ id }) => positions.get(id)!))],
      predicate: renamed(predicate, positions),
    };
  }
}

async function* batchesOf(work: Work, queries: Relation): AsyncIterable<number[][]> {
  for await (const { columns } of work.batches(queries)) yield columns[0] as number[][];
}
