import type { Job, Lake, StatementResult } from '../../index.ts';
import { splitScript } from '../../sql/parse/split.ts';
import { note, noteNotice } from '../output.ts';
import type { SqlFlags } from '../program.ts';
import { printError } from '../report-error.ts';
import { runScript } from '../run-script.ts';
import { counted, duration, harmless, jobText, styled, widthOf } from '../terminal-text.ts';
import { parseCommand, runCommand, type ShellState } from './commands.ts';
import { complete, sharedStart } from './completion.ts';
import { Editor, keyName } from './editor.ts';
import { History } from './history.ts';
import { Keyboard } from './keyboard.ts';
import { Screen } from './screen.ts';

const DEFAULT_ROWS = 100;
const LISTED_CANDIDATES = 60;

interface Shell {
  readonly lake: Lake;
  readonly keyboard: Keyboard;
  readonly screen: Screen;
  /** Where the person looks, even if results are redirected. */
  readonly terminal: NodeJS.WriteStream;
  readonly state: ShellState;
  readonly flags: SqlFlags;
  /** Set while the shell waits for a key. */
  redraw?: (() => void) | undefined;
}

export async function repl(lake: Lake, flags: SqlFlags): Promise<void> {
  const terminal = process.stdout.isTTY ? process.stdout : process.stderr;
  const history = await History.open(lake.home);
  const state = {
    format: flags.format,
    timing: true,
    maxRows: process.stdout.isTTY ? DEFAULT_ROWS : undefined,
    ended: false,
  };
  terminal.write(`Lochan on ${harmless(flags.warehouse)}. End a statement with a semicolon; \\help shows more.\n`);
  const keyboard = new Keyboard(process.stdin, terminal);
  for (const signal of ['SIGTERM', 'SIGHUP']) process.once(signal, () => keyboard.end());
  const shell = { lake, keyboard, screen: new Screen(terminal), terminal, state, flags };
  try {
    while (!state.ended) {
      const text = await readEntry(shell, new Editor(history.entries));
      if (text === undefined) return;
      if (text.trim() === '') continue;
      await history.add(text.trimEnd());
      await runEntry(shell, text).catch(printError);
    }
  } finally {
    keyboard.close();
  }
}

/** Whole statements or a command; undefined at the end of the input. */
async function readEntry(shell: Shell, editor: Editor): Promise<string | undefined> {
  const { lake, keyboard, screen } = shell;
  const prompt = harmless(`${lake.current.catalog}.${lake.current.database}> `);
  for (;;) {
    if (keyboard.isIdle) screen.draw(prompt, editor);
    shell.redraw = () => screen.draw(prompt, editor);
    const key = await keyboard.next();
    shell.redraw = undefined;
    const name = key && keyName(key);
    if (!key || (name === 'ctrl-d' && editor.text === '')) {
      screen.leave(prompt, '');
      return undefined;
    }
    if (name === 'ctrl-c') {
      screen.leave(prompt, `${editor.text}^C`);
      return '';
    }
    const isEnter = name === 'return' || name === 'enter';
    if (isEnter && isWhole(editor.text)) {
      screen.leave(prompt, editor.text);
      return editor.text;
    }
    if (isEnter || name === 'alt-return') editor.insert('\n');
    else if (name === 'paste') editor.insert(key.sequence!);
    else if (name === 'ctrl-l') screen.clear();
    else if (name === 'ctrl-z') keyboard.suspend();
    else if (name === 'tab') await completeWord(shell, editor, prompt);
    else editor.press(key);
  }
}

function isWhole(text: string): boolean {
  // Most lines of a long paste have no semicolon, and need no look at the tokens.
  if (!text.includes(';') && !/^\s*($|[-/\\.]|\w+\s*$)/.test(text)) return false;
  return parseCommand(text) !== undefined || splitScript(text).rest === '';
}

async function completeWord({ lake, screen, terminal }: Shell, editor: Editor, prompt: string): Promise<void> {
  // At the start of a line a tab indents.
  if (/(^|\n)[ \t]*$/.test(editor.text.slice(Math.max(0, editor.cursor - 200), editor.cursor)))
    return editor.insert('  ');
  const { start, candidates } = await complete(lake, editor.text, editor.cursor);
  if (candidates.length === 0) return;
  const shared = sharedStart(candidates);
  if (candidates.length === 1 || shared.length > editor.cursor - start)
    return editor.replace(start, editor.cursor, shared);
  screen.leave(prompt, editor.text);
  const listed = candidates.slice(0, LISTED_CANDIDATES).map(harmless);
  const width = Math.max(...listed.map(widthOf)) + 2;
  const perLine = Math.max(1, Math.floor((terminal.columns || 80) / width));
  const cells = listed.map((name, i) => name + ((i + 1) % perLine ? ' '.repeat(width - widthOf(name)) : '\n'));
  terminal.write(`${cells.join('').trimEnd()}${candidates.length > listed.length ? '\n…' : ''}\n`);
}

function outcomeText(result: StatementResult): string[] {
  if (result.kind === 'rows' || result.kind === 'changes') return [];
  if (result.kind === 'job') return [harmless(jobText(result.job))];
  return [result.kind === 'count' ? `${counted(result.count, 'row')} written` : 'OK'];
}

function reportJob(job: Job, error: unknown): void {
  note(jobText(job));
  printError(error);
}

/** What a job has to say goes above the statement that is being typed. */
function announce(shell: Shell, say: () => void): void {
  if (shell.redraw) shell.screen.erase();
  say();
  shell.redraw?.();
}

async function runEntry(shell: Shell, text: string): Promise<void> {
  const { lake, keyboard, terminal, state, flags } = shell;
  const command = parseCommand(text);
  const script = command ? await runCommand(command, state) : { text };
  if (!script) return;
  const controller = new AbortController();
  const interrupt = (): void => controller.abort();
  const finished = (result: StatementResult, millis: number): void => {
    if (result.kind === 'job') result.job.done.catch((error) => announce(shell, () => reportJob(result.job, error)));
    const parts = [...outcomeText(result), ...(state.timing ? [`(${duration(millis)})`] : [])];
    if (parts.length > 0) terminal.write(`${styled(parts.join(' '), 'dim', terminal)}\n`);
  };
  keyboard.onInterrupt = interrupt;
  process.on('SIGINT', interrupt);
  try {
    await runScript(lake, script, {
      format: state.format,
      maxRows: state.maxRows,
      signal: controller.signal,
      jobs: { once: flags.once, fresh: flags.fresh, onNotice: (notice) => announce(shell, () => noteNotice(notice)) },
      finished,
    });
  } finally {
    keyboard.onInterrupt = undefined;
    process.off('SIGINT', interrupt);
  }
}
