import { backquote } from '../../types/data-type.ts';
import { quoteString } from '../../types/scalar-text.ts';
import type { Table } from '../table.ts';

export interface Finding {
  /** An error gives wrong answers or failures now. A warning costs speed or space, or may lose something later. */
  readonly severity: 'error' | 'warning';
  readonly check:
    | 'manifests'
    | 'files'
    | 'key order'
    | 'buckets'
    | 'statistics'
    | 'indexes'
    | 'compaction'
    | 'consumers'
    | 'options';
  readonly message: string;
  /** The statements that mend it, if any can. */
  readonly sql: string | undefined;
}

/** A table under examination, with its name as statements need it. */
export class Patient {
  constructor(
    readonly table: Table,
    private readonly path: readonly [catalog: string, database: string, name: string],
  ) {}

  /** The arguments after `table` are SQL, by name. */
  call(procedure: string, args: Readonly<Record<string, string | number>> = {}): string {
    const [catalog, database, name] = this.path;
    const plain = /^\w+$/.test(database + name);
    const named = {
      '`table`': quoteString(plain ? `${database}.${name}` : `${backquote(database)}.${backquote(name)}`),
      ...args,
    };
    const list = Object.entries(named).map(([key, value]) => `${key} => ${value}`);
    return `CALL ${backquote(catalog)}.sys.${procedure}(${list.join(', ')});`;
  }

  alter(clause: string): string {
    return `ALTER TABLE ${this.name} ${clause};`;
  }

  /** Writes every file and index anew. */
  get rewrite(): string {
    const columns = this.table.fields.map(({ name }) => backquote(name)).join(', ');
    return `INSERT OVERWRITE ${this.name} /*+ OPTIONS('dynamic-partition-overwrite' = 'false') */ SELECT ${columns} FROM ${this.name};`;
  }

  private get name(): string {
    return this.path.map(backquote).join('.');
  }
}

export const fault = (check: Finding['check'], message: string, sql?: string): Finding => ({
  severity: 'error',
  check,
  message,
  sql,
});

export const advice = (check: Finding['check'], message: string, sql?: string): Finding => ({
  severity: 'warning',
  check,
  message,
  sql,
});

/** One finding speaks for many places. */
export function firstOf(places: readonly string[]): string {
  return places.length === 1 ? places[0]! : `${places[0]} (and ${places.length - 1} more)`;
}
