import { typeName } from '../../types/data-type.ts';
import type { Expression } from '../parse/ast.ts';
import { childrenOf } from '../parse/children.ts';
import type { Column } from '../plan/plan.ts';
import type { Binder } from './binder.ts';
import { findColumn, type Scope } from './scope.ts';

/** Numbers the expressions of one SELECT so that those which mean the same, such as `t.a + 1` and `a+1`, are equal. */
export class Fingerprints {
  private readonly numbers = new Map<string, number>();
  private readonly known = new Map<Expression, number>();
  private subqueries = 0;

  constructor(
    private readonly binder: Binder,
    private readonly scope: Scope,
  ) {}

  of(expression: Expression): number {
    let number = this.known.get(expression);
    if (number === undefined) {
      number = this.binder.within(expression.at, () =>
        this.numbered(`${this.label(expression)}(${childrenOf(expression).map((child) => this.of(child))})`),
      );
      this.known.set(expression, number);
    }
    return number;
  }

  ofColumn(column: Column): number {
    return this.numbered(`${columnLabel(column, [])}()`);
  }

  private numbered(text: string): number {
    if (!this.numbers.has(text)) this.numbers.set(text, this.numbers.size);
    return this.numbers.get(text)!;
  }

  private label(expression: Expression): string {
    switch (expression.kind) {
      case 'name': {
        const found = findColumn(this.scope, expression.parts);
        return found ? columnLabel(found.column, found.fields) : labelOf('name', expression.parts);
      }
      case 'literal':
        return labelOf('literal', typeName(expression.type), expression.value);
      case 'cast':
        return labelOf('cast', typeName(expression.type), expression.lenient);
      case 'type':
        return typeName(expression.type);
      case 'call': {
        const { parts, distinct, nulls, operands, filter, over } = expression;
        const window = over && [over.base, over.frame?.unit, over.frame?.start.side, over.frame?.end.side];
        const offsets = [over?.frame?.start.offset, over?.frame?.end.offset].map(Boolean);
        const order = over?.orderBy.map((item) => [item.descending, item.nulls]);
        return labelOf(
          'call',
          parts.join('.').toUpperCase(),
          distinct,
          nulls,
          operands.length,
          !filter,
          window,
          offsets,
          order,
        );
      }
      case 'operator':
      case 'symbol':
      case 'field':
        return labelOf(expression.kind, expression.name);
      case 'star':
        return labelOf('star', expression.qualifier);
      case 'inList':
        return 'inList';
      default:
        // Subqueries are never taken to be equal.
        return labelOf('subquery', this.subqueries++);
    }
  }
}

const columnLabel = (column: Column, fields: readonly string[]): string => labelOf('column', column.id, fields);

function labelOf(...parts: unknown[]): string {
  return JSON.stringify(parts, (key, value) => {
    if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value))) return `${value}`;
    return key === 'at' ? undefined : value;
  });
}
