// Finds what a condition implies about single columns.
import { exactDatum } from '../../expr/cast-datum.ts';
import { ALWAYS, allOf, anyOf, type Comparison, type Predicate } from '../../expr/predicate.ts';
import { isFloating, isNested, isText } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import type { Call, Column, Scalar } from './plan.ts';

export interface Constants {
  readonly timeZone: string;
  /** The values of expressions that read no column and are not literals. */
  readonly folded: ReadonlyMap<Scalar, Datum>;
}

export interface Implied {
  /** Its columns are column ids. */
  readonly predicate: Predicate;
  /** It selects the very rows that the condition does. */
  readonly exact: boolean;
}

const MIRRORED = { '=': '=', '<>': '<>', '<': '>', '<=': '>=', '>': '<', '>=': '<=' } as const;
const OPPOSITE = { '=': '<>', '<>': '=', '<': '>=', '<=': '>', '>': '<=', '>=': '<' } as const;
const NEVER: Predicate = { kind: 'or', parts: [] };
const isComparison = (name: string): name is Comparison => Object.hasOwn(MIRRORED, name);

export function impliedBy(condition: Scalar, constants: Constants): Implied {
  let exact = true;
  const unknown = (): Predicate => {
    exact = false;
    return ALWAYS;
  };
  const constantOf = (scalar: Scalar): Datum | undefined =>
    scalar.kind === 'literal' ? scalar.constant : constants.folded.get(scalar);

  const compare = (left: Scalar, operator: Comparison, right: Scalar, truth: boolean): Predicate => {
    if (left.kind !== 'column')
      return right.kind === 'column' ? compare(right, MIRRORED[operator], left, truth) : unknown();
    const constant = constantOf(right);
    if (constant === null) return NEVER;
    // NaN fails a comparison and its opposite alike.
    if (constant === undefined || (isFloating(left.type) && (!truth || operator === '<>'))) return unknown();
    const value = exactDatum(constant, right.type, left.type, constants);
    if (value === undefined || value === null) return unknown();
    if (isFloating(left.type)) exact = false;
    return { kind: 'compare', column: left.id, operator: truth ? operator : OPPOSITE[operator], value };
  };

  const like = ([subject, pattern, marker]: readonly Scalar[]): Predicate => {
    const text = constantOf(pattern!);
    if (subject!.kind !== 'column' || !isText(subject!.type) || typeof text !== 'string' || marker) return unknown();
    const prefix = /^[^%_\\]*/.exec(text)![0];
    if (text !== `${prefix}%`) exact = false;
    return prefix === '' ? unknown() : { kind: 'prefix', column: subject!.id, text: prefix };
  };

  /** What holds where `scalar` is `truth`, as opposed to its opposite or NULL. */
  const implied = (scalar: Scalar, truth: boolean): Predicate => {
    if (scalar.kind === 'column') return { kind: 'compare', column: scalar.id, operator: '=', value: truth };
    if (scalar.kind === 'literal') return scalar.constant === truth ? ALWAYS : NEVER;
    if (scalar.kind !== 'call') return unknown();
    const { name, args } = scalar;
    const [first, second, third] = args as [Scalar, Scalar, Scalar];
    if (isComparison(name)) return compare(first, name, second, truth);
    switch (name) {
      case 'AND':
      case 'OR':
        return ((name === 'AND') === truth ? allOf : either)(args.map((arg) => implied(arg, truth)));
      case 'NOT':
        return implied(first, !truth);
      case 'IS TRUE':
      case 'IS FALSE':
        return truth ? implied(first, name === 'IS TRUE') : unknown();
      case 'IS NULL':
      case 'IS NOT NULL':
        if (first.kind !== 'column' || isNested(first.type) || first.type.kind === 'VARIANT') return unknown();
        return { kind: (name === 'IS NULL') === truth ? 'null' : 'notNull', column: first.id };
      case 'BETWEEN':
        return (truth ? allOf : either)([compare(first, '>=', second, truth), compare(first, '<=', third, truth)]);
      case 'IN':
        return (truth ? either : allOf)(args.slice(1).map((item) => compare(first, '=', item, truth)));
      case 'LIKE':
        return truth ? like(args) : unknown();
      default:
        return unknown();
    }
  };

  return { predicate: implied(condition, true), exact };
}

/** Like `anyOf`, but equalities of one column become a list. */
function either(all: readonly Predicate[]): Predicate {
  const parts = all.filter((part) => part !== NEVER);
  const [first] = parts;
  if (parts.length < 2 || first?.kind !== 'compare') return anyOf(parts);
  const values = parts.flatMap((part) =>
    part.kind === 'compare' && part.operator === '=' && part.column === first.column ? [part.value] : [],
  );
  return values.length === parts.length ? { kind: 'in', column: first.column, values } : anyOf(parts);
}

/** The calls that a condition compares columns with, if they could be evaluated before any row is read. */
export function comparedConstants(condition: Scalar): Call[] {
  if (condition.kind !== 'call') return [];
  if (/^(AND|OR|NOT)$/.test(condition.name)) return condition.args.flatMap(comparedConstants);
  const compares = isComparison(condition.name) || /^(BETWEEN|IN|LIKE)$/.test(condition.name);
  if (!compares || !condition.args.some((arg): arg is Column => arg.kind === 'column')) return [];
  return condition.args.filter((arg): arg is Call => arg.kind === 'call' && isConstant(arg));
}

function isConstant(scalar: Scalar): boolean {
  return scalar.kind === 'literal' || (scalar.kind === 'call' && !scalar.volatile && scalar.args.every(isConstant));
}
