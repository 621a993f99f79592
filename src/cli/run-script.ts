import type { Lake, StatementResult } from '../index.ts';
import { outputIsClosed, write, writeData } from './output.ts';
import type { ResultFormat } from './program.ts';
import { showProgress } from './progress.ts';
import { inScript, type Script } from './report-error.ts';
import { tableText } from './table.ts';

export interface RunSettings {
  readonly format: ResultFormat;
  readonly signal: AbortSignal;
  readonly maxRows?: number | undefined;
  /** Called when a statement has ended and its rows are printed. */
  finished(result: StatementResult, millis: number): unknown;
}

/** Prints each statement's rows, and stops at the first failure. Statements run on after the reader of the rows has gone. */
export async function runScript(lake: Lake, script: Script, settings: RunSettings): Promise<void> {
  const { format, signal, maxRows } = settings;
  const progress = showProgress();
  let started = performance.now();
  try {
    for await (const result of lake.execute(script.text, { signal, onProgress: progress.onProgress })) {
      if (result.kind === 'rows' && !outputIsClosed()) {
        const width = process.stdout.columns || undefined;
        const pieces =
          format === 'table' ? tableText(result, { timeZone: lake.timeZone, width, maxRows }) : result.format(format);
        for await (const piece of pieces) {
          if (!(await (format === 'table' ? write : writeData)(piece))) break;
        }
      }
      progress.restart();
      await settings.finished(result, performance.now() - started);
      started = performance.now();
    }
  } catch (error) {
    throw inScript(error, script);
  } finally {
    progress.stop();
  }
}
