// What the shell does itself, for a line that starts with a backslash.
import { resolve } from 'node:path';
import { invalid } from '../../types/errors.ts';
import { didYouMean } from '../../types/suggest.ts';
import { write } from '../output.ts';
import type { ResultFormat } from '../program.ts';
import { readScript } from '../read-script.ts';
import type { Script } from '../report-error.ts';

export interface ShellState {
  format: ResultFormat;
  timing: boolean;
  maxRows: number | undefined;
  ended: boolean;
}

interface ShellCommand {
  readonly usage: string;
  readonly description: string;
  /** Returns a script to run, if the command stands for one. */
  run(argument: string, state: ShellState): Promise<Script | undefined> | Script | undefined;
}

function setting(
  usage: string,
  description: string,
  allowed: RegExp,
  set: (argument: string, state: ShellState) => void,
): ShellCommand {
  return {
    usage,
    description,
    run(argument, state) {
      if (!allowed.test(argument)) throw invalid(`write it as ${usage}`);
      set(argument, state);
      return undefined;
    },
  };
}

const SHELL_COMMANDS: readonly ShellCommand[] = [
  {
    usage: '\\d [TABLE]',
    description: 'List the tables, or describe one.',
    run: (table) => ({ text: table ? `DESCRIBE ${table}` : 'SHOW TABLES' }),
  },
  { usage: '\\l', description: 'List the databases.', run: () => ({ text: 'SHOW DATABASES' }) },
  {
    usage: '\\i FILE',
    description: 'Run a script.',
    run: (path) => (path ? readScript(resolve(path)) : Promise.reject(invalid('write it as \\i FILE'))),
  },
  setting('\\format table|csv|jsonl', 'Choose how results are printed.', /^(table|csv|jsonl)$/, (format, state) => {
    state.format = format as ResultFormat;
  }),
  setting('\\rows [N]', 'Show at most N rows of a table, or all of them.', /^([1-9]\d*)?$/, (count, state) => {
    state.maxRows = count ? Number(count) : undefined;
  }),
  setting('\\timing [on|off]', "Show or hide each statement's time.", /^(on|off)?$/, (value, state) => {
    state.timing = value ? value === 'on' : !state.timing;
  }),
  { usage: '\\help', description: 'Show this help.', run: () => write(help()).then(() => undefined) },
  setting('\\quit', 'Leave the shell; so do exit and Ctrl-D.', /^$/, (_, state) => {
    state.ended = true;
  }),
];

const ALIASES = new Map(
  Object.entries({ q: 'quit', exit: 'quit', '?': 'help', h: 'help', dt: 'd', tables: 'd', read: 'i' }),
);

function help(): string {
  return `${SHELL_COMMANDS.map(({ usage, description }) => `${usage.padEnd(26)}${description}\n`).join('')}
A statement runs at Enter once it ends in a semicolon; Alt-Enter always adds a line.
Tab completes, Up and Ctrl-R recall, and Ctrl-C drops the text or cancels the statement.\n`;
}

/** The name and the argument of a shell command. psql's `\`, DuckDB's `.` and Flink's bare words all work. */
export function parseCommand(text: string): [name: string, argument: string] | undefined {
  const match = /^\s*[\\.]([a-z?]+)(.*?)[;\s]*$/i.exec(text) ?? /^\s*(quit|exit|help)()[;\s]*$/i.exec(text);
  return match ? [match[1]!.toLowerCase(), match[2]!.trim()] : undefined;
}

export async function runCommand([typed, argument]: [string, string], state: ShellState): Promise<Script | undefined> {
  const names = SHELL_COMMANDS.map(({ usage }) => usage.split(' ')[0]!);
  const name = `\\${ALIASES.get(typed) ?? typed}`;
  const command = SHELL_COMMANDS[names.indexOf(name)];
  if (!command) throw invalid(`unknown command ${name}${didYouMean(name, names) || '; \\help lists them'}`);
  return command.run(argument, state);
}
