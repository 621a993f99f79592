import { existsSync, statSync } from 'node:fs';
import { connect, type Lake } from '../index.ts';
import { invalid } from '../types/errors.ts';
import { note, writeData } from './output.ts';
import type { LakeFlags } from './program.ts';

export async function withLake(
  flags: LakeFlags,
  task: (lake: Lake) => Promise<void>,
  variables: Readonly<Record<string, string>> = {},
): Promise<void> {
  const print = async (text: string, stream: string): Promise<void> => {
    if (stream === 'stdout') await writeData(text);
    else note(text.slice(0, -1));
  };
  const { warehouse, warehouseOption: warehouseOptions, memory } = flags;
  if (existsSync(warehouse) && statSync(warehouse).isFile())
    throw invalid(`the warehouse ${warehouse} is a file; give --warehouse a folder`);
  const lake = await connect({ warehouse, warehouseOptions, memory, variables, print });
  try {
    await task(lake);
  } finally {
    await lake.close();
  }
}

/** Aborts at the first Ctrl-C or termination, so that the work can clean up. A second one ends the process. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => controller.abort());
  return controller.signal;
}
