// The functions that have a syntax of their own, from their operands as the parser lists them.

type Spelling = (operands: readonly string[]) => string;

/** Each operand after the keyword at its place. */
const separated =
  (...keywords: string[]): Spelling =>
  (operands) =>
    operands.map((operand, i) => (i === 0 ? operand : `${keywords[i - 1]} ${operand}`)).join(' ');

const rounding: Spelling = (operands) => operands.join(' TO ');

export const pairs = (operands: readonly string[]): [string, string][] =>
  operands.flatMap((operand, i): [string, string][] => (i % 2 === 0 ? [[operand, operands[i + 1]!]] : []));

const returning = (type: string | undefined): string => (type === 'STRING' ? '' : ` RETURNING ${type}`);

const jsonValue: Spelling = ([json, path, type, ...behaviours]) => {
  const stated = pairs(behaviours).map(([kind, value], i) =>
    kind === 'NULL' ? '' : ` ${kind === 'DEFAULT' ? `DEFAULT ${value}` : kind} ON ${i === 0 ? 'EMPTY' : 'ERROR'}`,
  );
  return `${json}, ${path}${returning(type)}${stated.join('')}`;
};

const jsonQuery: Spelling = ([json, path, type, wrapper, empty, error]) =>
  `${json}, ${path}${returning(type)} ${wrapper === 'WITHOUT' ? wrapper : `WITH ${wrapper}`} ARRAY WRAPPER ${empty} ON EMPTY ${error} ON ERROR`;

const jsonObject: Spelling = ([onNull, ...members]) =>
  `${pairs(members)
    .map(([key, value]) => `KEY ${key} VALUE ${value}`)
    .join(', ')} ${onNull} ON NULL`;

const jsonArray: Spelling = ([onNull, ...items]) => `${items.join(', ')} ${onNull} ON NULL`;

const SPELLINGS: ReadonlyMap<string, Spelling> = new Map(
  Object.entries<Spelling>({
    TRIM: separated('', 'FROM'),
    EXTRACT: separated('FROM'),
    FLOOR: rounding,
    CEIL: rounding,
    CEILING: rounding,
    OVERLAY: separated('PLACING', 'FROM', 'FOR'),
    POSITION: separated('IN', 'FROM'),
    JSON_EXISTS: ([json, path, onError]) => `${json}, ${path}${onError ? ` ${onError} ON ERROR` : ''}`,
    JSON_VALUE: jsonValue,
    JSON_QUERY: jsonQuery,
    JSON_OBJECT: jsonObject,
    JSON_OBJECTAGG: jsonObject,
    JSON_ARRAY: jsonArray,
    JSON_ARRAYAGG: jsonArray,
  }),
);

/** What stands between the call's parentheses. */
export function argumentText(name: string, operands: readonly string[]): string {
  return SPELLINGS.get(name)?.(operands) ?? operands.join(', ');
}
