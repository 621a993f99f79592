import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { getBOMEncoding, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { unreadable } from '../connectors/filesystem/folder.ts';
import { refuseDump } from '../connectors/text/dump.ts';
import { invalid } from '../types/errors.ts';
import type { Script } from './report-error.ts';

/** `-` is standard input. */
export async function readScript(path: string): Promise<Script> {
  const name = path === '-' ? 'standard input' : path;
  const bytes = await (path === '-' ? buffer(process.stdin) : readFile(path)).catch((error) =>
    Promise.reject(unreadable(name, error)),
  );
  const text = decode(name, bytes);
  refuseDump(name, text);
  return { name, text };
}

function decode(name: string, bytes: Uint8Array): string {
  try {
    const text = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
    // UTF-16 without its mark passes for UTF-8.
    if (/^.?\0/s.test(text)) throw new Error('it has a NUL');
    // A line break inside a string literal means the same whichever system saved the script.
    return text.replace(/\r\n?/g, '\n');
  } catch {
    throw invalid(`${name} is not UTF-8 text; save it as UTF-8`);
  }
}
