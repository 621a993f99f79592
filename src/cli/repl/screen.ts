// Draws the editor below whatever was printed last.
import { harmless, styled, widthOf, wrap } from '../terminal-text.ts';
import type { Editor } from './editor.ts';

const shown = (text: string): string => harmless(text.replaceAll('\t', '    '));

export class Screen {
  /** How far the terminal's cursor is below the first row that was drawn. */
  private cursorRow = 0;

  constructor(private readonly output: NodeJS.WriteStream) {}

  draw(prompt: string, { text, cursor, search }: Editor): void {
    const { rows, row, column } = this.layOut(
      search === undefined ? prompt : `search '${shown(search)}': `,
      text,
      cursor,
    );
    // The terminal's cursor cannot go above the window, so a taller text shows the part around the cursor.
    const height = this.output.rows || 24;
    const first = Math.max(0, Math.min(rows.length - height, row - (height >> 1)));
    const visible = rows.slice(first, first + height);
    this.replace(`${visible.join('\r\n')}${up(first + visible.length - 1 - row)}\x1b[${column + 1}G`);
    this.cursorRow = row - first;
  }

  /** Leaves the whole text on the screen, and goes on below it. */
  leave(prompt: string, text: string): void {
    this.replace(`${this.layOut(prompt, text, 0).rows.join('\r\n')}\r\n`);
    this.cursorRow = 0;
  }

  erase(): void {
    this.replace('');
    this.cursorRow = 0;
  }

  clear(): void {
    this.output.write('\x1b[H\x1b[2J');
    this.cursorRow = 0;
  }

  private replace(content: string): void {
    this.output.write(`${up(this.cursorRow)}\r\x1b[J${content}`);
  }

  private layOut(prompt: string, text: string, cursor: number): { rows: string[]; row: number; column: number } {
    const columns = this.output.columns || 80;
    const label = wrap(prompt, columns >> 1).at(-1)!;
    const margin = widthOf(label);
    // The last column stays empty, as terminals differ in where the cursor goes after it.
    const rowsOf = (part: string): string[][] =>
      shown(part)
        .split('\n')
        .map((line) => wrap(line, columns - margin - 1));
    const marginOf = (line: number, piece: number): string =>
      piece > 0
        ? ' '.repeat(margin)
        : line > 0
          ? styled('… '.padStart(margin), 'dim', this.output)
          : styled(label, 'cyan', this.output);
    const rows = rowsOf(text).flatMap((pieces, line) => pieces.map((piece, i) => marginOf(line, i) + piece));
    const before = rowsOf(text.slice(0, cursor)).flat();
    return { rows, row: before.length - 1, column: margin + widthOf(before.at(-1)!) };
  }
}

const up = (rows: number): string => (rows > 0 ? `\x1b[${rows}A` : '');
