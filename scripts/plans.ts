/** From the text of EXPLAIN: how many files the first table scan reads, and how many its partitions have. */
export function filesReadIn(plan: string): { read: number; total: number } {
  const [, read, total] = /(\d+) of (\d+) files? read/.exec(plan) ?? [];
  if (read === undefined) throw new Error(`the plan scans no table: ${plan}`);
  return { read: Number(read), total: Number(total) };
}
