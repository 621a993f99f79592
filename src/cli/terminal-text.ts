// Text for people: its width in a terminal, and what must not reach one.

import { createRequire } from 'node:module';
import type stringWidth from 'string-width';
import type { Job } from '../index.ts';

const PRINTABLE_ASCII = /^[ -~]*$/;
/** Control characters and those that reorder a line, but not the line feed. */
const UNSAFE = /[^\P{Cc}\n]|[\u202a-\u202e\u2066-\u2069]/gu;
const NAMED: Readonly<Record<string, string>> = { '\t': '\\t', '\r': '\\r' };

// These take long to load, as does a locale's way with numbers, and most runs need none.
let segmenter: Intl.Segmenter | undefined;
let measure: typeof stringWidth | undefined;

export function widthOf(text: string): number {
  if (PRINTABLE_ASCII.test(text)) return text.length;
  measure ??= createRequire(import.meta.url)('string-width').default as typeof stringWidth;
  return measure(text);
}

/** Spells out the characters that a terminal would obey. */
export function harmless(text: string): string {
  return text.replace(UNSAFE, (char) => NAMED[char] ?? `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** What a reader takes for single characters. */
export function graphemes(text: string): string[] {
  if (PRINTABLE_ASCII.test(text)) return text.split('');
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

/** Cuts one line into pieces of at most `width` columns. */
export function wrap(line: string, width: number): string[] {
  if (widthOf(line) <= width) return [line];
  const pieces = [''];
  let used = 0;
  for (const grapheme of graphemes(line)) {
    const size = widthOf(grapheme);
    if (used + size > width && used > 0) [pieces[pieces.length], used] = ['', 0];
    pieces[pieces.length - 1] += grapheme;
    used += size;
  }
  return pieces;
}

export function counted(count: number, noun: string): string {
  return `${count < 1000 ? count : count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

export function duration(millis: number): string {
  return millis < 1000 ? `${Math.round(millis)} ms` : `${(millis / 1000).toFixed(2)} s`;
}

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, cyan: 36 };

export function styled(text: string, style: keyof typeof STYLES, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && stream.hasColors() ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
}

export function jobText({ status: { name, state, rows } }: Job): string {
  return `job '${name}' ${state === 'running' ? 'is running' : `has ${state}, after ${counted(rows, 'row')}`}`;
}
