/** How many files of a table the query reads, and how many the table has. */
export async function filesRead(lake, query) {
  const plan = (await lake.query(`EXPLAIN ${query}`)).flatMap(Object.values).join('\n');
  const [, read, total] = /(\d+) of (\d+) files? read/.exec(plan);
  return { read: Number(read), total: Number(total) };
}
