import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { invalid, LochanError } from '../types/errors.ts';
import { didYouMean } from '../types/suggest.ts';
import { writeData } from './output.ts';
import type { LakeFlags } from './program.ts';
import { withLake } from './with-lake.ts';

async function askValue(name: string): Promise<string> {
  if (!process.stdin.isTTY) return (await text(process.stdin)).replace(/\r?\n$/, '');
  const unseen = new Writable({ write: (_chunk, _encoding, done) => done() });
  const lines = createInterface({ input: process.stdin, output: unseen, terminal: true });
  process.stderr.write(`Value of ${name}: `);
  try {
    for await (const line of lines) return line;
    throw new LochanError('cancelled', 'no secret was stored');
  } finally {
    lines.close();
    process.stderr.write('\n');
  }
}

export function setSecret(name: string, value: string | undefined, flags: LakeFlags): Promise<void> {
  return withLake(flags, async (lake) => lake.secrets.set(name, value ?? (await askValue(name))));
}

export function listSecrets(flags: LakeFlags): Promise<void> {
  return withLake(flags, async (lake) => {
    for (const name of await lake.secrets.list()) await writeData(`${name}\n`);
  });
}

export function removeSecret(name: string, flags: LakeFlags): Promise<void> {
  return withLake(flags, async (lake) => {
    if (!(await lake.secrets.remove(name)))
      throw invalid(`there is no secret '${name}'${didYouMean(name, await lake.secrets.list())}`);
  });
}
