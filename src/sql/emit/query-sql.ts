import { column as columnName, type Relation } from '../../engine/relation.ts';
import { enforce, limits } from '../parse/limits.ts';
import { type Column, outputsOf, type Plan, type PlanOf } from '../plan/plan.ts';
import { changeFilterSql, selectItems, settleSql, timeWindowSql, unnestSql } from './row-operators.ts';
import { nameOf, namesOf, ScalarWriter } from './scalars.ts';

/** A query that is still being put together. Operators share one where they can, as the engine pays for each level. */
interface Block {
  readonly from: string;
  readonly isJoin?: boolean;
  readonly where?: string;
  /** Each output's expression by its id, unless the outputs are simply those of `from`. */
  readonly select?: ReadonlyMap<number, string>;
  readonly orderBy?: string;
  readonly limit?: string;
}

/** `inputs` has the rows of every scan, and of those VALUES that are not to be written as text. */
export function planSql(root: Plan, inputs: ReadonlyMap<Plan, Relation>, changes: boolean): string {
  const last = outputsOf(root).length - 1;
  return new QueryWriter(inputs).query(root, outputsOf(root), (_, i) =>
    changes && i === last ? 'kind' : columnName(i),
  );
}

/** The plan's outputs under their own names. Each of `inputs` has its plan's outputs, in their order. */
export function namedSql(root: Plan, inputs: ReadonlyMap<Plan, Pick<Relation, 'sql'>>): string {
  return new QueryWriter(inputs).query(root);
}

class QueryWriter {
  private readonly writer = new ScalarWriter((plan) => this.query(plan));
  private aliases = 0;

  constructor(private readonly inputs: ReadonlyMap<Plan, Pick<Relation, 'sql'>>) {}

  query(plan: Plan, columns = outputsOf(plan), name: (column: Column, index: number) => string = nameOf): string {
    return render(this.block(plan), columns, name);
  }

  /** The plan's block if `fits` it, or else a new one that reads from it. */
  private open(plan: Plan, fits: (block: Block) => boolean): Block {
    const block = this.block(plan);
    return fits(block) ? block : { from: `(${render(block, outputsOf(plan), nameOf)})` };
  }

  /** What can follow FROM: the plan's rows, perhaps with a WHERE. */
  private rows(plan: Plan): string {
    const { from, where } = this.open(plan, isUnselected);
    return where ? `${from} WHERE ${where}` : from;
  }

  private named(sql: string, columns: readonly Column[]): Block {
    return { from: `(${sql}) AS t${this.aliases++}${columns.length === 0 ? '' : `(${namesOf(columns)})`}` };
  }

  private block(plan: Plan): Block {
    const { writer } = this;
    const input = this.inputs.get(plan);
    if (input || plan.kind === 'scan') return this.named(input!.sql, outputsOf(plan));
    switch (plan.kind) {
      case 'values': {
        const rows = plan.rows.map((row) => `(${writer.all(row).join(', ') || '1'})`);
        return this.named(`VALUES ${rows.join(', ')}`, plan.columns);
      }
      case 'filter':
        if (plan.rowKind)
          return { from: `(${changeFilterSql(plan.rowKind, writer.scalar(plan.condition), this.rows(plan.input))})` };
        return { ...this.open(plan.input, isBare), where: writer.scalar(plan.condition) };
      case 'watermark':
        return this.block(plan.input);
      case 'project':
        return this.project(plan);
      case 'join':
        return this.join(plan);
      case 'sort': {
        const limit =
          (plan.limit === undefined ? '' : ` LIMIT ${plan.limit}`) + (plan.offset ? ` OFFSET ${plan.offset}` : '');
        const block = this.open(plan.input, plan.keys.length === 0 ? ({ limit }) => !limit : isUnselected);
        return { ...block, orderBy: writer.orderBy(plan.keys) || block.orderBy, limit };
      }
      case 'setOperation': {
        if (!plan.all || plan.operator !== 'UNION') enforce(limits.groupWidth, plan.columns.length);
        const branches = plan.branches.map((branch) => `(${this.query(branch.plan, branch.columns)})`);
        return this.named(combined(branches, plan), plan.columns);
      }
      default:
        return { from: `(${this.wholeQuery(plan)})` };
    }
  }

  private project(plan: PlanOf<'project'>): Block {
    const below = this.block(plan.input);
    const inputIds = new Set(outputsOf(plan.input).map(({ id }) => id));
    const picked = plan.bindings.flatMap(({ value }) =>
      value.kind === 'column' && inputIds.has(value.id) ? [value.id] : [],
    );
    // Anything more than renaming could fail on rows past a limit, or evaluate an expression twice.
    const renames = picked.length === plan.bindings.length && new Set(picked).size === picked.length;
    const block =
      renames || (!below.select && !below.limit)
        ? below
        : { from: `(${render(below, outputsOf(plan.input), nameOf)})` };
    const select = plan.bindings.map(
      ({ column, value }) =>
        [column.id, (value.kind === 'column' && block.select?.get(value.id)) || this.writer.scalar(value)] as const,
    );
    return { ...block, select: new Map(select) };
  }

  private join(plan: PlanOf<'join'>): Block {
    const left = this.open(plan.left, isBare).from;
    const right =
      (plan.lateral ? 'LATERAL ' : '') + this.open(plan.right, (block) => isBare(block) && !block.isJoin).from;
    if (plan.type === 'inner' && !plan.condition) return { from: `${left} CROSS JOIN ${right}`, isJoin: true };
    const on = plan.condition ? this.writer.scalar(plan.condition) : 'true';
    return { from: `${left} ${plan.type.toUpperCase()} JOIN ${right} ON ${on}`, isJoin: true };
  }

  private wholeQuery(plan: PlanOf<'aggregate' | 'over' | 'unnest' | 'timeWindow' | 'settle'>): string {
    const { writer } = this;
    const from = this.rows(plan.input);
    switch (plan.kind) {
      case 'aggregate': {
        if (plan.keys.length > 0) enforce(limits.groupWidth, plan.keys.length + 4 * plan.calls.length);
        const keys = namesOf(plan.keys);
        const calls = plan.calls.map((call) => writer.aggregation(call)).join(', ');
        // Flink gives no grand total of no rows.
        const sets =
          plan.sets && `GROUPING SETS (${plan.sets.map((set) => `(${namesOf(set)})`).join(', ')}) HAVING count(*) > 0`;
        return `SELECT ${selectItems(keys, calls)} FROM ${from} GROUP BY ${sets ?? (keys || '()')}`;
      }
      case 'over': {
        const calls = plan.calls.map((call) => writer.aggregation(call, call.over)).join(', ');
        return `SELECT ${selectItems(namesOf(outputsOf(plan.input)), calls)} FROM ${from}`;
      }
      case 'unnest':
        return unnestSql(plan, writer.scalar(plan.collection), from);
      case 'timeWindow':
        return timeWindowSql(plan, from);
      case 'settle':
        return settleSql(plan, from);
    }
  }
}

const isUnselected = (block: Block): boolean => !block.select && !block.orderBy && !block.limit;
const isBare = (block: Block): boolean => isUnselected(block) && !block.where;

function render(block: Block, columns: readonly Column[], name: (column: Column, index: number) => string): string {
  const items = columns.map((column, i) => {
    const sql = block.select?.get(column.id) ?? nameOf(column);
    return sql === name(column, i) ? sql : `${sql} AS ${name(column, i)}`;
  });
  const where = block.where ? ` WHERE ${block.where}` : '';
  return `SELECT ${selectItems(items.join(', '))} FROM ${block.from}${where}${block.orderBy ?? ''}${block.limit ?? ''}`;
}

/** A long chain is written as a balanced tree, which keeps the engine's recursion shallow. */
function combined(
  branches: readonly string[],
  { operator, all }: Pick<PlanOf<'setOperation'>, 'operator' | 'all'>,
): string {
  const word = ` ${operator}${all ? ' ALL' : ''} `;
  if (branches.length <= 8) return branches.join(word);
  if (operator === 'EXCEPT')
    return `${branches[0]}${word}(${combined(branches.slice(1), { operator: 'UNION', all: true })})`;
  const half = branches.length >> 1;
  return [branches.slice(0, half), branches.slice(half)]
    .map((part) => `(${combined(part, { operator, all })})`)
    .join(word);
}
