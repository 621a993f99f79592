// Flink CDC 3.5 turns a transform into Java, piece by piece. These are the pieces that then fail, or mean something else.
import { namesIn } from '../../ingest/transform/transform.ts';
import type { Expression } from '../../sql/parse/ast.ts';
import { childrenOf } from '../../sql/parse/children.ts';
import { type DataType, isNumeric, isText, isTimestamp, types } from '../../types/data-type.ts';
import type { Position } from '../../types/errors.ts';

export interface JavaFault {
  readonly construct: string;
  readonly remedy: string;
  readonly at: Position;
}

/** Undefined for a column of metadata. */
export type ColumnTypes = (name: string) => DataType | undefined;

const ARITHMETIC = /^[-+*/%]$/;
const ORDERING = /^([<>]=?|BETWEEN)$/;
const EQUALITY = /^(=|<>|IN)$/;
const OTHER_OPERATORS = /^(AND|OR|NOT|IS (NOT )?(NULL|TRUE|FALSE)|LIKE|\|\||CASE( OF)?|CURRENT_\w+|LOCALTIME\w*)$/;
const KEEPS_TYPE = /^(ABS|CEIL|CEILING|FLOOR|ROUND|COALESCE)$/;

/** Java's operators, from the loosest. All else becomes a call, or has parentheses. */
const BINDING = [/^IF$/, /^OR$/, /^AND$/, /^IS /, /^[-+]$/, /^[*/%]$/, /^NOT$/];
/** What Java's arithmetic gives, from the widest. */
const PROMOTED = [types.double, types.float, types.bigint, types.int];

export function nameOf(expression: Expression): string {
  if (expression.kind === 'call') return expression.parts.join('.').toUpperCase();
  return expression.kind === 'operator' ? expression.name : expression.kind === 'inList' ? 'IN' : '';
}

const bindingOf = (expression: Expression): number => BINDING.findIndex((names) => names.test(nameOf(expression)));

/** `isCondition` says that NULL counts as false there. */
export function javaFault(expression: Expression, columns: ColumnTypes, isCondition: boolean): JavaFault | undefined {
  const name = nameOf(expression);
  const operands = childrenOf(expression);
  const [construct, remedy] =
    groupingFault(expression) ??
    spellingFault(expression, columns) ??
    typeFault(expression, columns) ??
    nullFault(expression, columns, isCondition) ??
    [];
  if (construct) return { construct, remedy: remedy!, at: expression.at };
  const decides = (i: number): boolean =>
    name === 'CASE'
      ? i % 2 === 0 && i < operands.length - 1
      : name === 'IF'
        ? i === 0
        : isCondition && /^(AND|OR)$/.test(name);
  return operands.map((operand, i) => javaFault(operand, columns, decides(i))).find(Boolean);
}

type Finding = readonly [construct: string, remedy: string] | undefined;

/** It drops parentheses. */
function groupingFault(expression: Expression): Finding {
  const [name, own] = [nameOf(expression), bindingOf(expression)];
  const isLost = (operand: Expression, i: number): boolean => {
    const inner = bindingOf(operand);
    if (name === 'IF' || name === 'CASE') return nameOf(operand) === 'IF' && (name === 'IF' ? i === 0 : i % 2 === 0);
    return inner >= 0 && (inner < own || (inner === own && i > 0 && ARITHMETIC.test(name)));
  };
  if (!childrenOf(expression).some(isLost)) return undefined;
  return ['an operand that needs its parentheses, which it drops,', 'put that into a CAST, or write CASE for IF'];
}

function spellingFault(expression: Expression, columns: ColumnTypes): Finding {
  const name = nameOf(expression);
  const operands = childrenOf(expression);
  if (expression.kind === 'literal' && isText(expression.type) && /["\\\n]/.test(expression.value as string))
    return ['a backslash, a " or a line break in text, which it reads as Java,', 'do without, as in [0-9] for \\d'];
  if (
    expression.kind === 'cast' &&
    isText(expression.type) &&
    isTimestamp(javaType(expression.operand, columns) ?? types.string)
  )
    return ['a CAST of a timestamp to text, which it spells with a T,', 'use DATE_FORMAT'];
  if (name === 'TRIM') {
    const [side, trimmed] = operands;
    const isPlain =
      side?.kind === 'symbol' && side.name === 'BOTH' && trimmed?.kind === 'literal' && trimmed.value === ' ';
    if (!isPlain) return ['a TRIM of one side or of other characters, which it ignores,', 'use REGEXP_REPLACE'];
  }
  if (expression.kind !== 'operator') return undefined;
  if (ARITHMETIC.test(name) && operands.length === 1) return ['a sign before an operand', 'multiply by -1'];
  const isKnown = [ARITHMETIC, ORDERING, EQUALITY, OTHER_OPERATORS].some((names) => names.test(name));
  return isKnown ? undefined : [`the operator ${name}`, 'write it with CASE'];
}

function typeFault(expression: Expression, columns: ColumnTypes): Finding {
  const name = nameOf(expression);
  const all = childrenOf(expression);
  const operands = name === 'CASE OF' ? all.slice(0, -1).filter((_, i) => i === 0 || i % 2 === 1) : all;
  const known = operands.flatMap((operand) => javaType(operand, columns) ?? []);
  const kinds = [...new Set(known.map((type) => (isText(type) ? 'STRING' : type.kind)))];
  if (ARITHMETIC.test(name)) {
    const fractions = operands.filter((operand) => operand.kind === 'literal' && operand.type.kind === 'DECIMAL');
    const floating = known.filter(({ kind }) => kind === 'DOUBLE' || kind === 'FLOAT');
    if (kinds.includes('DECIMAL') || (fractions.length > 0 && fractions.length === floating.length))
      return ['arithmetic on a DECIMAL', 'cast it to DOUBLE'];
  }
  if (kinds.length < 2) return undefined;
  const areNumbers = known.every(isNumeric) && !kinds.includes('DECIMAL');
  if (EQUALITY.test(name) || name === 'CASE OF' || (ORDERING.test(name) && !areNumbers))
    return [`comparing ${kinds.join(' with ')}, which it cannot,`, 'cast one side to the type of the other'];
  return undefined;
}

function nullFault(expression: Expression, columns: ColumnTypes, isCondition: boolean): Finding {
  const name = nameOf(expression);
  const unguarded = childrenOf(expression).filter((operand) => nameOf(operand) !== 'COALESCE');
  if (![...namesIn(unguarded)].some((column) => columns(column)?.nullable)) return undefined;
  if (name === '||' || name === 'CONCAT')
    return ["joining text that may be NULL, which it spells 'null',", 'put it into COALESCE'];
  if (name === '<>' || (!isCondition && (EQUALITY.test(name) || ORDERING.test(name))))
    return ['comparing a value that may be NULL, which it takes for true or false,', 'put it into COALESCE'];
  return undefined;
}

/** Undefined where it is not worked out. */
export function javaType(expression: Expression, columns: ColumnTypes): DataType | undefined {
  if (expression.kind === 'name') return columns(expression.parts.at(-1)!);
  if (expression.kind === 'cast') return expression.type;
  if (expression.kind === 'literal')
    return expression.value === null ? undefined : expression.type.kind === 'DECIMAL' ? types.double : expression.type;
  const name = nameOf(expression);
  const operands = childrenOf(expression).map((operand) => javaType(operand, columns));
  if (KEEPS_TYPE.test(name)) return operands[0];
  if (name === 'UNIX_TIMESTAMP') return types.bigint;
  if (!ARITHMETIC.test(name) || operands.includes(undefined)) return undefined;
  return PROMOTED.find(({ kind }) => operands.some((type) => type!.kind === kind)) ?? types.int;
}
