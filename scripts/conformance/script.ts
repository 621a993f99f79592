/** What a statement gives, in the notation of peers/README.md. */
export type Answer =
  | { readonly kind: 'done' }
  | {
      readonly kind: 'rows';
      readonly types: string;
      readonly rows: readonly string[];
      /** Of a stream that was run: changes that agree in these columns must keep their order. */
      readonly orderedBy?: readonly number[] | undefined;
    }
  | { readonly kind: 'failure'; readonly message: string };

const DIRECTIVES = ['final', 'background', 'eventually'] as const;

/** A word after `--@`, which applies to the next statement. */
export type Directive = (typeof DIRECTIVES)[number];

/** One statement of a script, with what is written around it. */
export interface Step {
  /** Without the closing semicolon. */
  readonly sql: string;
  readonly line: number;
  readonly directives?: readonly Directive[];
  readonly answer: Answer;
  /** The text after `--~`. */
  readonly cost: string | undefined;
}

const ANSWER_LINE = /^--[>:!~]/;

/** Flink marks these in a stream's types. They say nothing of the values. */
const TIME_ATTRIBUTE = / \*(ROWTIME|PROCTIME)\*/g;

export function parseSteps(script: string): Step[] {
  const steps: (Pick<Step, 'sql' | 'line' | 'directives'> & { recorded: string[] })[] = [];
  let pending: string[] = [];
  let start = 0;
  let directives: Directive[] = [];
  for (const [index, line] of script.split(/\r?\n/).entries()) {
    if (ANSWER_LINE.test(line)) {
      const last = steps.at(-1);
      if (last === undefined || pending.length > 0) throw new Error(`line ${index + 1}: an answer without a statement`);
      last.recorded.push(line);
      continue;
    }
    if (line.startsWith('--@')) {
      const directive = DIRECTIVES.find((word) => word === line.slice(3).trim());
      if (!directive) throw new Error(`line ${index + 1}: a directive must be one of ${DIRECTIVES.join(', ')}`);
      directives.push(directive);
    }
    if (line.trim() === '' || line.trimStart().startsWith('--')) continue;
    if (pending.push(line) === 1) start = index + 1;
    if (!line.trimEnd().endsWith(';')) continue;
    const text = pending.join('\n').trim();
    if (/^EXECUTE\s+STATEMENT\s+SET/i.test(text) && !/\bEND\s*;$/i.test(text)) continue;
    steps.push({ sql: text.slice(0, -1), line: start, directives, recorded: [] });
    [pending, directives] = [[], []];
  }
  if (pending.length > 0) throw new Error(`line ${start}: the statement does not end in a semicolon`);
  return steps.map(({ recorded, ...step }) => ({ ...step, ...parseAnswer(recorded) }));
}

function parseAnswer(lines: readonly string[]): Pick<Step, 'answer' | 'cost'> {
  const marked = (mark: string): string[] =>
    lines.filter((line) => line.startsWith(mark)).map((line) => line.slice(mark.length).trim());
  const [[message], [types], [cost], rows] = [marked('--!'), marked('--:'), marked('--~'), marked('-->')];
  if (message !== undefined) return { answer: { kind: 'failure', message }, cost };
  if (types === undefined && rows.length === 0) return { answer: { kind: 'done' }, cost };
  return { answer: { kind: 'rows', types: (types ?? '').replace(TIME_ATTRIBUTE, ''), rows }, cost };
}

export function answerLines(answer: Answer): string[] {
  if (answer.kind === 'failure') return [`--! ${answer.message.replace(/\s+/g, ' ')}`];
  return answer.kind === 'done' ? [] : [`--: ${answer.types}`, ...answer.rows.map((row) => `--> ${row}`)];
}

export function scriptOf(statements: readonly string[]): string {
  return statements.map((sql) => `${sql};\n`).join('');
}

export function isQuery(sql: string): boolean {
  return /^\(*(SELECT|WITH|VALUES|SHOW|DESC|DESCRIBE|EXPLAIN)\b/i.test(sql);
}

/** The rule by which answers are recorded: rows of any other statement were sorted. */
export function keepsOrder(sql: string): boolean {
  return /^DESC|\bORDER\s+BY\b[^()]*$/i.test(sql);
}
