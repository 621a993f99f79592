// The text being typed, and what each key does to it. Node's readline edits one line; a statement has many.
import type { Key } from 'node:readline';
import { graphemes } from '../terminal-text.ts';

/** Longer than any character that is made of several. */
const GRAPHEME_REACH = 32;
const WORD_BEFORE = /[\p{L}\p{N}_]*[^\p{L}\p{N}_]*$/u;
const WORD_AFTER = /^[^\p{L}\p{N}_]*[\p{L}\p{N}_]*/u;

/** Such as `left`, `ctrl-a` or `alt-return`. */
export function keyName({ ctrl, meta, name }: Key): string {
  return `${ctrl ? 'ctrl-' : ''}${meta && name !== 'escape' ? 'alt-' : ''}${name ?? ''}`;
}

export class Editor {
  text = '';
  cursor = 0;
  /** What Ctrl-R is looking for. */
  search: string | undefined;
  private killed = '';
  private recalled: number;
  private draft = '';

  constructor(private readonly history: readonly string[]) {
    this.recalled = history.length;
  }

  insert(text: string): void {
    this.replace(this.cursor, this.cursor, text);
  }

  replace(from: number, to: number, text: string): void {
    this.text = this.text.slice(0, from) + text + this.text.slice(to);
    this.cursor = from + text.length;
  }

  press(key: Key): void {
    const name = keyName(key);
    const typed = key.ctrl || key.meta || /\p{Cc}/u.test(key.sequence ?? '\0') ? undefined : key.sequence;
    if (name === 'ctrl-r')
      this.find(this.search ?? '', this.search === undefined ? this.history.length : this.recalled);
    else if (this.search !== undefined && typed) this.find(this.search + typed, this.recalled + 1);
    else if (this.search !== undefined && name === 'backspace')
      this.find(this.search.slice(0, -1), this.history.length);
    else {
      this.search = undefined;
      if (typed) this.insert(typed);
      else this.command(name);
    }
  }

  private command(name: string): void {
    const target = this.motion(name);
    const killTo = this.motion(KILLS[name]);
    if (target !== undefined) this.cursor = target;
    else if (killTo !== undefined) {
      const [from, to] = [Math.min(killTo, this.cursor), Math.max(killTo, this.cursor)];
      if (KILLS[name] !== 'left' && KILLS[name] !== 'right') this.killed = this.text.slice(from, to);
      this.replace(from, to, '');
    } else if (name === 'ctrl-y') this.insert(this.killed);
    else if (name === 'up' || name === 'ctrl-p') this.vertical(-1);
    else if (name === 'down' || name === 'ctrl-n') this.vertical(1);
  }

  private motion(name: string | undefined): number | undefined {
    const { text, cursor } = this;
    switch (name) {
      case 'left':
      case 'ctrl-b':
        return cursor - (graphemes(text.slice(Math.max(0, cursor - GRAPHEME_REACH), cursor)).at(-1)?.length ?? 0);
      case 'right':
      case 'ctrl-f':
        return cursor + (graphemes(text.slice(cursor, cursor + GRAPHEME_REACH))[0]?.length ?? 0);
      case 'ctrl-left':
      case 'alt-left':
      case 'alt-b':
        return cursor - WORD_BEFORE.exec(text.slice(Math.max(0, cursor - 256), cursor))![0].length;
      case 'ctrl-right':
      case 'alt-right':
      case 'alt-f':
        return cursor + WORD_AFTER.exec(text.slice(cursor))![0].length;
      case 'home':
      case 'ctrl-a':
        return this.lineStart(cursor);
      case 'end':
      case 'ctrl-e':
        return this.lineEnd(cursor);
      default:
        return undefined;
    }
  }

  private lineStart(at: number): number {
    return at === 0 ? 0 : this.text.lastIndexOf('\n', at - 1) + 1;
  }

  private lineEnd(at: number): number {
    const end = this.text.indexOf('\n', at);
    return end < 0 ? this.text.length : end;
  }

  /** To the line above or below, and from the first or last line through the history. */
  private vertical(step: -1 | 1): void {
    const start = this.lineStart(this.cursor);
    const beyond = step < 0 ? start - 1 : this.lineEnd(this.cursor) + 1;
    if (beyond < 0 || beyond > this.text.length) {
      this.recall(this.recalled + step);
      return;
    }
    const column = graphemes(this.text.slice(start, this.cursor)).length;
    const line = this.text.slice(this.lineStart(beyond), this.lineEnd(beyond));
    this.cursor = this.lineStart(beyond) + graphemes(line).slice(0, column).join('').length;
  }

  private recall(index: number): void {
    if (index < 0 || index > this.history.length) return;
    if (this.recalled === this.history.length) this.draft = this.text;
    this.recalled = index;
    this.replace(0, this.text.length, this.history[index] ?? this.draft);
  }

  private find(search: string, before: number): void {
    this.search = search;
    const wanted = search.toLowerCase();
    if (wanted)
      this.recall(this.history.findLastIndex((entry, i) => i < before && entry.toLowerCase().includes(wanted)));
  }
}

/** Each key deletes as far as a motion would go. */
const KILLS: Readonly<Record<string, string>> = {
  backspace: 'left',
  delete: 'right',
  'ctrl-d': 'right',
  'ctrl-w': 'alt-b',
  'alt-backspace': 'alt-b',
  'alt-d': 'alt-f',
  'ctrl-u': 'home',
  'ctrl-k': 'end',
};
