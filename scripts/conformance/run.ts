import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { canonicalPath } from '../../src/catalog/location.ts';
import { connect, type Job, type Lake } from '../../src/index.ts';
import { LochanError, messageOf } from '../../src/types/errors.ts';
import '../no-cloud.ts';
import { answerOf } from './answer.ts';
import { differences } from './compare.ts';
import { isQuery, keepsOrder, parseSteps, type Step } from './script.ts';

/** How long background jobs may take to bring about an answer. */
const PATIENCE_MILLIS = 30_000;
const RETRY_MILLIS = 50;

/** A statement whose answer is not the recorded one. */
export interface Mismatch {
  readonly step: Step;
  readonly lines: readonly string[];
  /** Set if Lochan failed, and did not answer wrongly. */
  readonly error?: unknown;
}

export interface ScriptOptions {
  /** Worked on as it is, and kept. The default is an empty one. */
  readonly warehouse?: string | undefined;
  readonly warehouseOptions?: Readonly<Record<string, string>> | undefined;
  /** Changes each statement before it runs. */
  readonly rewrite?: (sql: string) => string;
}

/** The scripts at a path, which is a script or a folder with scripts at any depth. */
export function scriptsAt(path: string): string[] {
  if (!statSync(path).isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' });
  return names.flatMap((name) => (name.endsWith('.sql') ? join(path, name) : [])).sort();
}

export function runScript(path: string, options: ScriptOptions = {}): Promise<Mismatch[]> {
  return runSteps(parseSteps(readFileSync(path, 'utf8')), dirname(path), options);
}

/** Runs the steps in a session of their own. `here` is the folder that `${here}` names. */
export async function runSteps(steps: readonly Step[], here: string, options: ScriptOptions = {}): Promise<Mismatch[]> {
  const { rewrite = (sql): string => sql } = options;
  const scratch = mkdtempSync(join(tmpdir(), 'lochan-script-'));
  const warehouse = await canonicalPath(options.warehouse ?? join(scratch, 'warehouse'));
  const mismatches: Mismatch[] = [];
  const background = new Map<Job, Step>();
  let lake: Lake | undefined;
  try {
    lake = await connect({
      warehouse,
      warehouseOptions: options.warehouseOptions,
      home: join(scratch, 'home'),
      print: () => {},
    });
    await lake.query("SET 'table.local-time-zone' = 'UTC'");
    for (const step of steps) {
      const sql = rewrite(step.sql)
        .replaceAll('${warehouse}', () => warehouse)
        .replaceAll('${here}', () => resolve(here));
      const mismatch = await checkStep(lake, { ...step, sql });
      if (mismatch !== undefined) mismatches.push(mismatch);
      else if (step.directives?.includes('background'))
        for (const job of lake.jobs.slice(-1)) background.set(job, step);
    }
    for (const [job, step] of background) {
      await job.stop().catch((error) => {
        mismatches.push({ step, error, lines: errorLines(error) });
      });
    }
  } finally {
    await lake?.close();
    rmSync(scratch, { recursive: true, force: true });
  }
  return mismatches;
}

export async function checkStep(lake: Lake, step: Step): Promise<Mismatch | undefined> {
  const deadline = performance.now() + (step.directives?.includes('eventually') ? PATIENCE_MILLIS : 0);
  for (;;) {
    const mismatch = await tryStep(lake, step);
    const isHopeless = lake.jobs.every(({ status }) => status.state !== 'running');
    if (!mismatch || isHopeless || performance.now() >= deadline) return mismatch;
    await setTimeout(RETRY_MILLIS);
  }
}

async function tryStep(lake: Lake, step: Step): Promise<Mismatch | undefined> {
  const expected = step.answer;
  let lines: string[];
  try {
    const actual = await answerOf(lake, step.sql, step.directives);
    if (expected.kind === 'failure') lines = [`succeeded, but should fail: ${expected.message}`];
    else if (expected.kind === 'done') lines = isQuery(step.sql) ? ['the script has no answer for this query'] : [];
    else if (actual.kind !== 'rows') lines = ['gave no result'];
    else lines = differences(expected, actual, { ordered: keepsOrder(step.sql) });
  } catch (error) {
    if (expected.kind !== 'failure') return { step, error, lines: errorLines(error) };
    if (isFailureLike(error, expected.message)) return undefined;
    return { step, error, lines: [...errorLines(error), `that is not the failure expected: ${expected.message}`] };
  }
  return lines.length === 0 ? undefined : { step, lines };
}

const EMPTY_WORDS = new Set('supported support table tables with from that this type column option'.split(' '));

/** A bug is no refusal, and "not supported" counts only if it is about something that the recorded failure names. */
function isFailureLike(error: unknown, recorded: string): boolean {
  if (!(error instanceof LochanError) || error.kind === 'internal') return false;
  if (error.kind !== 'unsupported') return true;
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/\w{4,}/g) ?? [];
  return wordsOf(error.message).some((word) => !EMPTY_WORDS.has(word) && wordsOf(recorded).includes(word));
}

function errorLines(error: unknown): string[] {
  const kind = error instanceof LochanError ? error.kind : 'internal';
  const lines = `failed (${kind}): ${messageOf(error)}`.split('\n');
  if (kind !== 'internal' || !(error instanceof Error)) return lines;
  const stack = (error.cause instanceof Error ? error.cause : error).stack ?? '';
  return [...lines, ...(stack.match(/^ +at .*/gm) ?? []).slice(0, 4)];
}

export function describeMismatch(script: string, { step, lines }: Mismatch): string {
  const statement = step.sql.replace(/\s+/g, ' ');
  const shown = statement.length > 300 ? `${statement.slice(0, 300)}…` : statement;
  return [`${script}:${step.line}: ${shown}`, ...lines.map((line) => `    ${line}`)].join('\n');
}
