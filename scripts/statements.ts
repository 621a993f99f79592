/** A temporary table with the column `n`, which counts from 0. */
export function numbers(name: string, count: number, type = 'BIGINT'): string {
  return `CREATE TEMPORARY TABLE ${name} (n ${type}) WITH (
  'connector' = 'datagen', 'rows-per-second' = '100000000', 'number-of-rows' = '${count}',
  'fields.n.kind' = 'sequence', 'fields.n.start' = '0', 'fields.n.end' = '${count - 1}')`;
}

export function withOptions(options: Readonly<Record<string, string | number | boolean>>): string {
  const pairs = Object.entries(options).map(([key, value]) => `'${key}' = '${value}'`);
  return pairs.length === 0 ? '' : `WITH (${pairs.join(', ')})`;
}
