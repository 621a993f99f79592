import { parse } from 'node:path';
import type { RowDifference, TableReport, VerifyOptions } from '../index.ts';
import { note, writeData } from './output.ts';
import type { LakeFlags } from './program.ts';
import { showProgress } from './progress.ts';
import { readScript } from './read-script.ts';
import { inPipeline } from './report-error.ts';
import { counted } from './terminal-text.ts';
import { interruption, withLake } from './with-lake.ts';

interface VerifyFlags extends LakeFlags, Pick<VerifyOptions, 'repair' | 'maxKeys'> {
  readonly var?: VerifyOptions['variables'];
}

export async function verifyCommand(file: string, flags: VerifyFlags): Promise<void> {
  const script = await readScript(file);
  const { repair, maxKeys, var: variables } = flags;
  await withLake(flags, async (lake) => {
    const { onProgress, stop } = showProgress();
    const options = { repair, maxKeys, variables, onProgress, signal: interruption(), defaultName: parse(file).name };
    const { equal, jobRunning, tables } = await lake
      .verifyPipeline(script.text, options)
      .catch((error) => Promise.reject(inPipeline(error, script)))
      .finally(stop);
    for (const table of tables) await writeData(`${linesOf(table).join('\n  ')}\n`);
    if (equal) return;
    process.exitCode = 1;
    if (!jobRunning)
      note('The job is not running on this machine, so changes that it has yet to take count as differences.');
    if (!repair && tables.some(({ differences }) => differences.length > 0)) note('To mend them, add --repair.');
  });
}

function linesOf(report: TableReport): string[] {
  const { table, status, reason, rows, missing, extra, changed, differences, inFlight, repaired, intended } = report;
  if (status === 'skipped' || status === 'unknown') return [`${table}: not compared: ${reason}`];
  const counts = Object.entries({ missing, extra, changed, repaired, 'in flight': inFlight })
    .filter(([, count]) => count > 0)
    .map(([what, count]) => `${count.toLocaleString('en-US')} ${what}`);
  const unnamed = missing + extra + changed - differences.length;
  return [
    `${table}: ${status} (${[`${counted(rows, 'row')} in the source`, ...counts].join(', ')})`,
    ...(reason ? [reason] : []),
    ...differences.map(lineOf),
    ...(unnamed > 0 ? [`and ${unnamed.toLocaleString('en-US')} more, which --max-keys shows`] : []),
    ...intended.map((sentence) => `on purpose: ${sentence}`),
  ];
}

function lineOf({ kind, key, columns }: RowDifference): string {
  const shown = (text: string | null): string =>
    text === null ? 'NULL' : /^[\w.:-]+$/.test(text) ? text : JSON.stringify(text);
  const values = Object.entries(key).map(([name, text]) => `${name}=${shown(text)}`);
  return `${kind.padEnd(7)} ${values.join(', ')}${columns.length > 0 ? ` (in ${columns.join(', ')})` : ''}`;
}
