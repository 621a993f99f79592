// Evaluates generated expressions on Flink and on Lochan, and prints where they differ.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { parse, stringify } from 'lossless-json';
import { connect } from '../../src/index.ts';
import { messageOf } from '../../src/types/errors.ts';
import { answerOf } from '../conformance/answer.ts';
import { differences } from '../conformance/compare.ts';
import { type Answer, answerLines, scriptOf } from '../conformance/script.ts';
import { FLINK_SQL, transcribe } from '../peers/flink.ts';
import { ExpressionGenerator } from './expression-generator.ts';
import { edgeTable } from './expression-values.ts';

const options = new Command('expressions')
  .option('--seed <number>', 'picks the expressions and the order of the rows', Number, 1)
  .option('--kind <kind>', 'scalars, aggregates or casts', 'scalars')
  .option('--rounds <number>', 'how often each form is used', Number, 1)
  .option('--depth <number>', 'how deep operands nest', Number, 0)
  .option('--zone <name>', "the session's time zone", 'America/New_York')
  .option('--from <file>', 'takes the expressions from a file, one a line')
  .option('--answers <file>', "keeps Flink's answers, for another run with the same seed and zone")
  .option('--script <file>', 'writes the expressions on which the two agree as a conformance script')
  .parse()
  .opts<{
    seed: number;
    kind: string;
    rounds: number;
    depth: number;
    zone: string;
    from?: string;
    answers?: string;
    script?: string;
  }>();

/** A job costs Flink a second, however many expressions it has. */
const BATCH = 25;

const generator = new ExpressionGenerator(options.seed);
const setUp = [`SET 'table.local-time-zone' = '${options.zone}'`, ...edgeTable(generator.shuffle)];
const scratch = mkdtempSync(join(tmpdir(), 'lochan-expressions-'));

function generate(): string[] {
  if (options.from) return readFileSync(options.from, 'utf8').split('\n').filter(Boolean);
  if (options.kind === 'casts') return generator.casts();
  const round = (): string[] =>
    options.kind === 'aggregates' ? generator.aggregates() : generator.scalars(options.depth);
  return Array.from({ length: options.rounds }, round).flat();
}

function select(expressions: readonly string[]): string {
  const list = expressions.join(',\n  ');
  return options.kind === 'aggregates'
    ? `SELECT id % 4,\n  ${list}\nFROM edges GROUP BY id % 4`
    : `SELECT id,\n  ${list}\nFROM edges`;
}

function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}

/** The answer that the expression at `index` would have had alone. */
function columnOf(answer: Answer, index: number): Answer {
  if (answer.kind !== 'rows') return answer;
  const types = answer.types.match(/\w(?:[^,<(]|\([^)]*\)|<(?:[^<>]|<(?:[^<>]|<[^<>]*>)*>)*>)*/g)!;
  const rows = answer.rows.map((row) => parse(row) as unknown[]).map((row) => stringify([row[0], row[index + 1]])!);
  return { kind: 'rows', types: `${types[0]}, ${types[index + 1]}`, rows };
}

/** A query of several expressions with Flink's answers to them, as a script records it. */
function recorded(expressions: readonly string[], known: Record<string, Answer>): string {
  const columns = expressions.map((expression) => known[expression] as Extract<Answer, { kind: 'rows' }>);
  const cells = columns.map(
    ({ rows }) => new Map(rows.map((row) => [Number.parseInt(row.slice(1), 10), row.slice(row.indexOf(','), -1)])),
  );
  const rows = [...cells[0]!.keys()].map((id) => `[${id}${cells.map((column) => column.get(id)).join('')}]`);
  const types = `INT${columns.map((column) => column.types.slice('INT'.length)).join('')}`;
  return `${scriptOf([select(expressions)])}${answerLines({ kind: 'rows', types, rows }).join('\n')}\n`;
}

/** Fills in `known`. A batch that fails is split until the expressions at fault stand alone. */
async function askFlink(batches: readonly string[][], known: Record<string, Answer>): Promise<void> {
  if (batches.length === 0) return;
  const path = join(scratch, 'script.sql');
  writeFileSync(path, scriptOf([...setUp, ...batches.map(select)]));
  // When its generated code does not compile, Flink prints that code ahead of the script.
  const steps = (await transcribe(FLINK_SQL, [path])).slice(-setUp.length - batches.length);
  const broken = steps.slice(0, setUp.length).find((step) => step.answer.kind === 'failure');
  if (broken) throw new Error(`Flink could not make the table: ${answerLines(broken.answer)}`);
  const again = batches.flatMap((batch, i) => {
    const { answer } = steps[setUp.length + i]!;
    if (answer.kind === 'failure' && batch.length > 1) return chunks(batch, Math.ceil(batch.length / 5));
    for (const [index, expression] of batch.entries()) known[expression] = columnOf(answer, index);
    return [];
  });
  if (options.answers) writeFileSync(options.answers, JSON.stringify(known));
  await askFlink(again, known);
}

async function askLochan(expressions: readonly string[]): Promise<Map<string, Answer>> {
  const lake = await connect({ warehouse: join(scratch, 'warehouse'), home: join(scratch, 'home') });
  try {
    for (const statement of setUp) await answerOf(lake, statement);
    const answers = new Map<string, Answer>();
    const failure = (error: unknown): Answer => ({ kind: 'failure', message: messageOf(error) });
    for (const expression of expressions)
      answers.set(expression, await answerOf(lake, select([expression])).catch(failure));
    return answers;
  } finally {
    await lake.close();
  }
}

function compare(expected: Answer, actual: Answer): string[] {
  if (expected.kind === 'rows' && actual.kind === 'rows') return differences(expected, actual, { ordered: false });
  return expected.kind === actual.kind
    ? []
    : [`Flink  ${answerLines(expected)[0]}`, `Lochan ${answerLines(actual)[0]}`];
}

try {
  const expressions = [...new Set(generate())];
  const ours = await askLochan(expressions);
  const known: Record<string, Answer> =
    options.answers && existsSync(options.answers) ? JSON.parse(readFileSync(options.answers, 'utf8')) : {};
  const works = (expression: string): boolean => ours.get(expression)!.kind === 'rows';
  const unknown = expressions.filter((expression) => !known[expression]);
  await askFlink(
    [
      ...chunks(unknown.filter(works), BATCH),
      ...chunks(
        unknown.filter((expression) => !works(expression)),
        1,
      ),
    ],
    known,
  );
  const agreed = expressions.filter((expression) => {
    const lines = compare(known[expression]!, ours.get(expression)!);
    if (lines.length > 0) console.log([expression, ...lines].join('\n    '));
    return lines.length === 0;
  });
  if (options.script) {
    const queries = chunks(agreed.filter(works), BATCH).map((batch) => recorded(batch, known));
    const header = '-- Made by scripts/differential/expressions.ts. The answers are those of Flink 1.20.\n';
    writeFileSync(options.script, header + scriptOf(setUp) + queries.join(''));
  }
  console.log(`${agreed.length} agree, ${expressions.length - agreed.length} differ`);
  process.exitCode = agreed.length === expressions.length ? 0 : 1;
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
