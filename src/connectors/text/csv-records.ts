// A CSV reader in JavaScript. The engine parses the rows of a tidy file; this one looks at a file's start, tidies
// files that the engine would misread, and finds the line of a fault.
import type { Work } from '../../engine/work.ts';
import { lineError, MAX_RECORD_BYTES, type TextFile, textChunks } from './text-file.ts';

export interface CsvSyntax {
  readonly delimiter: string;
  /** Undefined if quotes are ordinary characters. */
  readonly quote: string | undefined;
  /** Takes the next character literally, inside quotes or not. */
  readonly escape?: string | undefined;
  /** Lines that start with `#` are left out. */
  readonly comments?: boolean;
  /** Spaces at the start of a field are left out. */
  readonly padded?: boolean;
}

export interface CsvRecord {
  /** Where the record starts, from 1. */
  readonly line: number;
  /** NULL for an empty field without quotes. */
  readonly fields: (string | null)[];
  /** The line end; empty at the end of the file. */
  readonly end: string;
  readonly fault?: string | undefined;
}

const ESCAPES: Readonly<Record<string, string>> = { 0: '\0', n: '\n', r: '\r', t: '\t' };
const LINE_ENDS = /\r\n?|\n/g;
const [LF, CR, SPACE, HASH] = [10, 13, 32, 35];

/** Takes text in pieces, which may be cut anywhere. */
export class CsvTokenizer {
  /** The line on which the pending text starts. */
  line = 1;
  pending = '';
  private readonly delimiter: number;
  private readonly quote: number;
  private readonly escape: number;
  private at = 0;

  constructor(private readonly syntax: CsvSyntax) {
    this.delimiter = syntax.delimiter.charCodeAt(0);
    this.quote = syntax.quote?.charCodeAt(0) ?? -1;
    this.escape = syntax.escape === syntax.quote ? -1 : (syntax.escape?.charCodeAt(0) ?? -1);
  }

  /** The records that the text so far completes. */
  push(piece: string, last: boolean): CsvRecord[] {
    const text = this.pending + piece;
    const records: CsvRecord[] = [];
    let start = 0;
    for (this.at = 0; start < text.length; start = this.at) {
      const { line } = this;
      const record = this.record(text);
      // The next piece may continue the last field, or turn a CR into CRLF.
      if (!last && this.at === text.length && (record?.end === '' || !text.endsWith('\n'))) {
        this.line = line;
        break;
      }
      if (record) records.push(record);
    }
    this.pending = text.slice(start);
    return records;
  }

  /** Undefined for a comment. */
  private record(text: string): CsvRecord | undefined {
    const { line } = this;
    if (this.syntax.comments && text.charCodeAt(skipSpaces(text, this.at)) === HASH) {
      while (this.at < text.length && !isLineEnd(text.charCodeAt(this.at))) this.at++;
      this.lineEnd(text);
      return undefined;
    }
    const fields: (string | null)[] = [];
    let fault: string | undefined;
    do {
      if (this.syntax.padded) this.at = skipSpaces(text, this.at);
      if (text.charCodeAt(this.at) !== this.quote) fields.push(this.bare(text) || null);
      else {
        const value = this.quoted(text);
        if (value === undefined) fault = `the quote that opens field ${fields.length + 1} never closes`;
        else if (/[^ ]/.test(this.bare(text)))
          fault ??= `field ${fields.length + 1} goes on after its closing quote; double the quotes inside it, or turn quoting off`;
        fields.push(value ?? '');
      }
    } while (text.charCodeAt(this.at++) === this.delimiter);
    this.at--;
    return { line, fields, end: this.lineEnd(text), fault };
  }

  private bare(text: string): string {
    let value = '';
    let from = this.at;
    let at = from;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === this.delimiter || isLineEnd(code)) break;
      if (code !== this.escape || at + 1 === text.length) continue;
      value += text.slice(from, at++) + unescaped(text[at]!);
      if (text.charCodeAt(at) === LF) this.line++;
      from = at + 1;
    }
    this.at = at;
    return value + text.slice(from, at);
  }

  private quoted(text: string): string | undefined {
    const start = this.at;
    let value = '';
    let from = start + 1;
    let breaks = false;
    for (let at = from; at < text.length; at++) {
      const code = text.charCodeAt(at);
      breaks ||= isLineEnd(code) || code === this.escape;
      if (code !== this.quote && code !== this.escape) continue;
      value += text.slice(from, at++);
      if (code === this.quote && text.charCodeAt(at) !== this.quote) {
        if (breaks) this.line += text.slice(start, at).match(LINE_ENDS)?.length ?? 0;
        this.at = at;
        return value;
      }
      value += code === this.quote ? text[at] : unescaped(text[at] ?? '');
      from = at + 1;
    }
    this.at = text.length;
    return undefined;
  }

  private lineEnd(text: string): string {
    const end = text.startsWith('\r\n', this.at) ? '\r\n' : (text[this.at] ?? '');
    this.at += end.length;
    this.line++;
    return end;
  }
}

const isLineEnd = (code: number): boolean => code === LF || code === CR;
const unescaped = (character: string): string => ESCAPES[character] ?? character;

function skipSpaces(text: string, from: number): number {
  let at = from;
  while (text.charCodeAt(at) === SPACE) at++;
  return at;
}

export async function* csvRecords(work: Work, file: TextFile, syntax: CsvSyntax): AsyncIterable<CsvRecord[]> {
  const tokenizer = new CsvTokenizer(syntax);
  for await (const piece of textChunks(work, file)) {
    yield tokenizer.push(piece, false);
    if (tokenizer.pending.length > MAX_RECORD_BYTES) {
      throw lineError(file, tokenizer.line, 'the record is longer than 16 MB; is a closing quote missing?');
    }
  }
  yield tokenizer.push('', true);
}

export function isBlank({ fields }: CsvRecord): boolean {
  return fields.length === 1 && !fields[0]?.trim();
}
