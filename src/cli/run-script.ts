import type { JobOptions, Lake, QueryResult, StatementResult, StreamResult } from '../index.ts';
import { note, noteNotice, outputIsClosed, write, writeData } from './output.ts';
import type { ResultFormat } from './program.ts';
import { showProgress } from './progress.ts';
import { inScript, isCancellation, type Script } from './report-error.ts';
import { changeTableText, tableText } from './table.ts';
import { jobText } from './terminal-text.ts';

export interface RunSettings {
  readonly format: ResultFormat;
  readonly signal: AbortSignal;
  readonly maxRows?: number | undefined;
  readonly jobs?: Omit<JobOptions, 'signal'> | undefined;
  /** Called when a statement has ended and its rows are printed. */
  finished(result: StatementResult, millis: number): unknown;
}

/** Prints each statement's rows, and stops at the first failure. Statements run on after the reader of the rows has gone. */
export async function runScript(lake: Lake, script: Script, settings: RunSettings): Promise<void> {
  const { signal, jobs } = settings;
  const progress = showProgress();
  const results = lake.execute(script.text, {
    onNotice: noteNotice,
    ...jobs,
    signal,
    onProgress: progress.onProgress,
    onStatus(status) {
      // A job that a statement waits for is no slow statement.
      if (status.state === 'starting' || status.state === 'running') progress.pause();
      jobs?.onStatus?.(status);
    },
  });
  let started = performance.now();
  try {
    for await (const result of results) {
      if (result.kind === 'changes') progress.pause();
      if ((result.kind === 'rows' || result.kind === 'changes') && !outputIsClosed())
        await print(lake, result, settings);
      progress.restart();
      await settings.finished(result, performance.now() - started);
      if (signal.aborted && (result.kind === 'changes' || result.kind === 'job')) return;
      started = performance.now();
    }
  } catch (error) {
    throw inScript(error, script);
  } finally {
    progress.stop();
  }
}

async function print(lake: Lake, result: QueryResult | StreamResult, { format, maxRows }: RunSettings): Promise<void> {
  const layout = { timeZone: lake.timeZone, width: process.stdout.columns || undefined, maxRows };
  const asTable = (): AsyncIterable<string> =>
    result.kind === 'rows' ? tableText(result, layout) : changeTableText(result, layout);
  try {
    for await (const piece of format === 'table' ? asTable() : result.formatted(format)) {
      if (!(await (format === 'table' ? write : writeData)(piece))) break;
    }
  } catch (error) {
    // That is how a stream ends.
    if (result.kind !== 'changes' || !isCancellation(error)) throw error;
  }
}

/** Runs the scripts, and waits until the jobs that they start have ended. The first failure of any stops the rest. */
export async function runToEnd(lake: Lake, scripts: readonly Script[], settings: RunSettings): Promise<void> {
  const stopping = new AbortController();
  const { signal } = stopping;
  if (settings.signal.aborted) stopping.abort();
  settings.signal.addEventListener('abort', () => stopping.abort());
  const failures: unknown[] = [];
  const fail = (error: unknown): void => {
    failures.push(error);
    stopping.abort();
  };
  const jobs: Promise<void>[] = [];
  const finished: RunSettings['finished'] = (result, millis) => {
    if (result.kind === 'job') {
      const { job } = result;
      jobs.push(
        job.done.catch((error) => {
          if (failures.length === 0) note(jobText(job));
          fail(error);
        }),
      );
    }
    return settings.finished(result, millis);
  };
  for (const [i, script] of scripts.entries())
    if (i === 0 || !signal.aborted) await runScript(lake, script, { ...settings, signal, finished }).catch(fail);
  await Promise.all(jobs);
  if (failures.length > 0) throw failures[0];
}
