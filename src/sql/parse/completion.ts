import { backquote } from '../../types/data-type.ts';
import { KEYWORDS, RESERVED } from './keywords.ts';

export interface Completion {
  /** Where the word starts that the candidates would replace. */
  readonly start: number;
  readonly candidates: readonly string[];
}

/** Where names come from. `database` and `table` are as the text spells them. */
export interface NameSource {
  names(): Promise<Record<'catalogs' | 'databases' | 'tables' | 'functions', readonly string[]>>;
  tables(database: string): Promise<readonly string[]>;
  columns(table: string): Promise<readonly string[]>;
}

const NAME = '(?:[\\p{L}\\p{N}_$]+|`[^`]*`)';
const TYPED = new RegExp(`((?:${NAME}\\.)*)(\`[^\`]*|[\\p{L}\\p{N}_$]*)$`, 'u');
const BEFORE_TABLE = '\\b(?:FROM|JOIN|INTO|OVERWRITE|TABLE|UPDATE|DESCRIBE|DESC|USING|EXISTS|VIEW)\\s+';
const MENTIONED_TABLE = new RegExp(`${BEFORE_TABLE}(${NAME}(?:\\.${NAME})*)(?=\\s+(?:AS\\s+)?(${NAME})|)`, 'giu');
const CONTEXT_REACH = 500;

/** A name with backquotes only if it needs them. */
export const spelled = (name: string): string =>
  /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) && !RESERVED.has(name.toUpperCase()) ? name : backquote(name);
const bare = (name: string): string => name.replaceAll('`', '').toLowerCase();

/** What could stand where the cursor is: tables after FROM and the like, else columns, keywords and functions. */
export async function completeSql(source: NameSource, text: string, cursor: number): Promise<Completion> {
  const near = text.slice(Math.max(0, cursor - CONTEXT_REACH), cursor);
  // An even number of backquotes leaves no name open.
  const open = near.split('`').length % 2 === 0;
  const [whole, qualifier = '', word = ''] = (open ? TYPED : CLOSED_TYPED).exec(near)!;
  const before = near.slice(0, near.length - whole.length);
  const matching = (names: readonly string[]): string[] =>
    [...new Set(names)].filter((name) => bare(name).startsWith(bare(word))).sort();
  const found = await namesAt(source, text, before, qualifier.slice(0, -1)).catch(() => ({ names: [], words: [] }));
  const names = matching(found.names.map(spelled));
  const lowerCase = word !== '' && word === word.toLowerCase();
  const words =
    open || (word === '' && names.length > 0)
      ? []
      : matching(found.words.map((w) => (lowerCase ? w.toLowerCase() : w)));
  return { start: cursor - word.length, candidates: [...new Set([...names, ...words])] };
}

const CLOSED_TYPED = new RegExp(`((?:${NAME}\\.)*)([\\p{L}\\p{N}_$]*)$`, 'u');

async function namesAt(
  source: NameSource,
  text: string,
  before: string,
  qualifier: string,
): Promise<{ names: readonly string[]; words: readonly string[] }> {
  const { catalogs, databases, tables, functions } = await source.names();
  if (/\bCATALOG\s+$/i.test(before)) return { names: catalogs, words: [] };
  if (/\b(USE|DATABASE)\s+$/i.test(before)) return { names: databases, words: ['CATALOG', 'IF'] };
  if (new RegExp(`(${BEFORE_TABLE}|\\\\d\\s+)$`, 'i').test(before)) {
    return { names: qualifier ? await source.tables(qualifier) : [...tables, ...databases], words: [] };
  }
  const mentioned = [...text.matchAll(MENTIONED_TABLE)].filter(
    ([, table = '', alias = '']) =>
      !qualifier || [bare(alias), bare(table).split('.').at(-1)].includes(bare(qualifier)),
  );
  const columns = await Promise.all(mentioned.map(([, table = '']) => source.columns(table).catch(() => [])));
  return { names: columns.flat(), words: qualifier ? [] : [...KEYWORDS, ...functions] };
}
