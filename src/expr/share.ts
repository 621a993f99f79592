// Using an operand more than once without evaluating it twice or letting the SQL grow exponentially.

/** Longer operands are named by a lambda. Shorter ones are repeated, which the engine optimises better. */
const REPEAT_LIMIT = 320;
const VOLATILE = '/*volatile*/';

/** Marks SQL whose evaluations may differ, so that it is never repeated. */
export function volatile(sql: string): string {
  return VOLATILE + sql;
}

export function isRepeatable(sql: string): boolean {
  return sql.length <= REPEAT_LIMIT && !sql.includes(VOLATILE);
}

/** Variables are numbered by nesting, so that equal expressions get equal text and none hides one that is in use. */
let variablesInScope = 0;

export function lambda(count: number, body: (...names: string[]) => string): string {
  const names = Array.from({ length: count }, (_, i) => `v${variablesInScope + i}`);
  variablesInScope += count;
  try {
    return `lambda ${names.join(', ')}: ${body(...names)}`;
  } finally {
    variablesInScope -= count;
  }
}

/** `body` may use each operand any number of times, but must use no other SQL of the query. */
export function share(operands: readonly string[], body: (...operands: string[]) => string): string {
  if (operands.every(isRepeatable)) return body(...operands);
  // No SQL contains U+0000, so it can mark where the operands would go.
  const outline = body(...operands.map((_, i) => `\0${i}\0`));
  const repeats = operands.some((operand, i) => !isRepeatable(operand) && outline.split(`\0${i}\0`).length > 2);
  return repeats ? shareInLambdas(operands, body) : body(...operands);
}

/** Like `share`, for a body with lambdas of its own, inside which the engine allows no subquery or aggregate. */
export function shareInLambdas(operands: readonly string[], body: (...operands: string[]) => string): string {
  return `invoke(${lambda(operands.length, body)}, ${operands.join(', ')})`;
}

export function transformList(list: string, element: (value: string) => string): string {
  return `list_transform(${list}, ${lambda(1, element)})`;
}

/** NULL if any operand is, else `value`. */
export function unlessNull(operands: readonly string[], value: string): string {
  return `CASE WHEN ${operands.map((operand) => `${operand} IS NOT NULL`).join(' AND ')} THEN ${value} END`;
}
