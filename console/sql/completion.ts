import { autocompletion, type CompletionContext, type CompletionResult } from '@codemirror/autocomplete';
import { syntaxTree } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { completeSql, type NameSource } from '../../src/sql/parse/completion.ts';
import { Lexer } from '../../src/sql/parse/lexer.ts';
import { splitScript } from '../../src/sql/parse/split.ts';
import { ask } from '../api/queries.ts';
import type { Scope, Vocabulary } from '../api/types.ts';

const BEFORE_PROCEDURE = /\bCALL\s+(?:\S+\.)?sys\.(\w*)$/i;

const namesOf = (all: readonly { readonly name: string }[] = []): string[] => all.map(({ name }) => name);
const vocabulary = async (): Promise<Vocabulary> =>
  (await ask('GET /api/vocabulary', {})) ?? { functions: [], procedures: [] };

/** The parts of a dotted name, after as many of `defaults` as make it whole. */
function fullName(name: string, defaults: readonly string[], parts: number): string[] {
  const lexer = new Lexer(name);
  const given: string[] = [];
  for (let token = lexer.next(); token.kind !== 'end'; token = lexer.next())
    if (token.key !== '.') given.push(token.text);
  return [...defaults.slice(0, Math.max(0, parts - given.length)), ...given];
}

function nameSource(scope: Scope): NameSource {
  const defaults = [scope.catalog, scope.database];
  const catalogs = async (): Promise<string[]> => namesOf(await ask('GET /api/catalogs', {}));
  const databases = async (catalog: string): Promise<readonly string[]> =>
    (await ask('GET /api/catalogs/:catalog/databases', { path: { catalog } })) ?? [];
  const tables = async ([catalog = '', database = '']: readonly string[]): Promise<string[]> =>
    namesOf(await ask('GET /api/catalogs/:catalog/databases/:database/tables', { path: { catalog, database } }));
  return {
    names: async () => ({
      catalogs: await catalogs(),
      databases: await databases(scope.catalog),
      tables: await tables(defaults),
      functions: (await vocabulary()).functions,
    }),
    async tables(qualifier) {
      const [first = '', second] = fullName(qualifier, [], 0);
      if (second === undefined && (await catalogs()).includes(first)) return databases(first);
      return tables(fullName(qualifier, defaults, 2));
    },
    async columns(name) {
      const [catalog = '', database = '', table = ''] = fullName(name, defaults, 3);
      const path = { catalog, database, table };
      return namesOf((await ask('GET /api/catalogs/:catalog/databases/:database/tables/:table', { path }))?.columns);
    },
  };
}

async function suggest(context: CompletionContext, scope: Scope): Promise<CompletionResult | null> {
  const { state, pos, explicit } = context;
  if (/String|Comment|Number/.test(syntaxTree(state).resolveInner(pos, -1).name)) return null;
  if (!explicit && !context.matchBefore(/[^\s(),;*=<>+-]$/)) return null;
  const procedure = BEFORE_PROCEDURE.exec(state.sliceDoc(Math.max(0, pos - 200), pos));
  if (procedure) {
    const { procedures } = await vocabulary();
    return {
      from: pos - procedure[1]!.length,
      options: procedures.map((name) => ({ label: name.replace(/^sys\./, '') })),
    };
  }
  // Only the tables of the statement at the cursor lend their columns.
  const script = state.doc.toString();
  const ends = splitScript(script).statements.map(({ end }) => end);
  const from = ends.findLast((end) => end <= pos) ?? 0;
  const statement = script.slice(
    from,
    ends.find((end) => end > pos),
  );
  const { start, candidates } = await completeSql(nameSource(scope), statement, pos - from);
  const typed = statement.slice(start, pos - from);
  // A finished word must leave Enter to end the line.
  if (!explicit && candidates.some((label) => label.toLowerCase() === typed.toLowerCase())) return null;
  const closed = typed.startsWith('`') && script[pos] === '`';
  return {
    from: from + start,
    to: pos + Number(closed),
    filter: false,
    options: candidates.map((label) => ({ label })),
  };
}

export function sqlCompletion(scope: () => Scope): Extension {
  return autocompletion({ icons: false, override: [(context) => suggest(context, scope())] });
}
