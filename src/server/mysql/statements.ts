// From a request's text to what each of its statements does.
import type { StatementResult } from '../../library/result.ts';
import { onlyReads } from '../../session/access/read-only.ts';
import { beginRun, beginScript } from '../../session/run.ts';
import { compileQuery } from '../../sql/compile.ts';
import type { Constant, Query, Statement } from '../../sql/parse/ast.ts';
import { Cursor } from '../../sql/parse/cursor.ts';
import type { Token } from '../../sql/parse/lexer.ts';
import { parseAll } from '../../sql/parse/parse.ts';
import { seesQuery } from '../../sql/parse/queries.ts';
import { statementTokens } from '../../sql/parse/split.ts';
import { statement } from '../../sql/parse/statements.ts';
import { type Field, isNumeric } from '../../types/data-type.ts';
import { unsupported } from '../../types/errors.ts';
import { scalarText } from '../../types/scalar-text.ts';
import type { Client } from './client.ts';
import { type Action, controlAction } from './dialect/control.ts';
import { labelled } from './dialect/labels.ts';
import { normalise } from './dialect/normalise.ts';
import { queryTokens } from './dialect/query-tokens.ts';
import { withAliasesResolved, withMysqlMeaning } from './dialect/query-tree.ts';
import { showQuery } from './dialect/show.ts';
import { CODES, codeOf, PortError } from './errors.ts';
import { NULL, numberConstant } from './protocol/parameters.ts';
import type { Value } from './variables.ts';

/** One statement of a request, with strings and comments as Flink writes them. */
export interface Written {
  readonly text: string;
  readonly tokens: readonly Token[];
}

type Plan =
  | { readonly kind: 'action'; readonly action: Action }
  | {
      readonly kind: 'statement';
      readonly statement: Statement;
      readonly inBatchMode: boolean;
      label(fields: readonly Field[]): readonly Field[];
    };

/** A view or a computed column must also work for those who do not come through this port. */
const STORES_NO_SQL: readonly Statement['kind'][] = ['query', 'explain', 'insert', 'update', 'delete', 'merge'];

const statementsOf = (text: string): Written[] => [...statementTokens(text)].map((tokens) => ({ text, tokens }));

export function splitRequest(request: Buffer, { variables }: Client): Written[] {
  const modes = {
    ansiQuotes: variables.hasMode('ANSI_QUOTES'),
    backslashEscapes: !variables.hasMode('NO_BACKSLASH_ESCAPES'),
  };
  const statements = statementsOf(normalise(request, modes));
  if (statements.length === 0) throw new PortError(CODES.emptyQuery, 'the request holds no statement');
  return statements;
}

/** For each `?`, whether it is a number of rows. */
export function parameterPlaces({ tokens }: Written): boolean[] {
  const follows = (i: number): boolean => /^(LIMIT|OFFSET)$/.test(tokens[i - 1]?.key ?? '');
  return tokens.flatMap((token, i) =>
    token.kind === 'parameter' ? follows(i) || (tokens[i - 1]?.key === ',' && follows(i - 2)) : [],
  );
}

function cursorOn({ text, tokens }: Written, parameters: readonly Constant[]): Cursor {
  let used = 0;
  return new Cursor(text, tokens, { nextParameter: () => parameters[used++] });
}

async function plan(written: Written, parameters: readonly Constant[], client: Client): Promise<Plan> {
  const start = (): Cursor => cursorOn(written, parameters);
  const action = controlAction(start(), client);
  if (action) return { kind: 'action', action };
  const shown = await showQuery(start(), client);
  if (shown !== undefined) return planQuery(statementsOf(shown)[0]!, parameters, client);
  if (seesQuery(start())) return planQuery(written, parameters, client);
  return { kind: 'statement', statement: parseAll(start(), statement), inBatchMode: false, label: (fields) => fields };
}

async function planQuery(written: Written, parameters: readonly Constant[], client: Client): Promise<Plan> {
  const rewritten = queryTokens(written.tokens, client);
  const isCount = parameterPlaces(written);
  // Drivers that know no integers send a number of rows as text.
  const values = parameters.map((given, i) =>
    isCount[i] && typeof given.value === 'string' ? numberConstant(given.value) : given,
  );
  const parsed = parseAll(cursorOn({ ...written, tokens: rewritten.tokens }, values), statement);
  if (parsed.kind !== 'query') throw unsupported('this form of statement', { remedy: 'write it as a plain SELECT' });
  const meant = withMysqlMeaning(parsed.query, rewritten);
  const other = withAliasesResolved(meant);
  const lacksColumn = (): Promise<boolean> =>
    fieldsOfQuery(meant, client).then(
      () => false,
      (error) => codeOf(error) === CODES.unknownColumn,
    );
  const query = other !== meant && (await lacksColumn()) ? other : meant;
  return {
    kind: 'statement',
    statement: { ...parsed, query },
    // What a driver asks by itself must get no column for the kind of change.
    inBatchMode: rewritten.isAboutSchema || !rewritten.tokens.some(({ key }) => key === 'FROM' || key === 'TABLE'),
    label: (fields) => labelled(fields, query, written.text, written.tokens),
  };
}

function fieldsOfQuery(query: Query, { lake: { session } }: Client): Promise<readonly Field[]> {
  return session.engine.withWork(
    async (work) =>
      (await compileQuery(work, query, beginRun(session, work, { ...beginScript(), looseTypes: true }))).fields,
  );
}

/** Mistakes that no value of a parameter could mend. */
const CERTAIN: readonly unknown[] = [CODES.syntax, CODES.unknownTable, CODES.unknownDatabase, CODES.unknownColumn];

/** The columns that a prepared statement will give, as far as they are known before its parameters' types. */
export async function foreseenFields(written: Written, client: Client): Promise<readonly Field[]> {
  const standIns = parameterPlaces(written).map((isCount) => (isCount ? numberConstant('0') : NULL));
  try {
    const planned = await plan(written, standIns, client);
    if (planned.kind === 'action' || planned.statement.kind !== 'query') return [];
    if (client.lake.session.settings.streaming && !planned.inBatchMode) return [];
    return planned.label(await fieldsOfQuery(planned.statement.query, client));
  } catch (error) {
    if (standIns.length === 0 || CERTAIN.includes(codeOf(error))) throw error;
    return [];
  }
}

/** Runs the statement, and hands its result to `answer` while the rows can be read. One of MySQL's own has none. */
export async function runStatement(
  written: Written,
  parameters: readonly Constant[],
  client: Client,
  signal: AbortSignal,
  answer: (result: StatementResult | undefined) => Promise<void>,
): Promise<void> {
  const planned = await plan(written, parameters, client);
  if (planned.kind === 'action') {
    const unused = [...parameters];
    await planned.action((sql) => evaluate(sql, unused, client, signal));
    return answer(undefined);
  }
  const writes = !onlyReads(planned.statement);
  if (writes) client.transaction.requireWritable();
  const results = client.lake.runStatements(
    [planned.statement],
    { signal, onNotice: ({ level, message }) => client.diagnose(level === 'info' ? 'Note' : 'Warning', message) },
    { mode: planned.inBatchMode ? 'batch' : undefined, looseTypes: STORES_NO_SQL.includes(planned.statement.kind) },
  );
  for await (const result of results) {
    // MySQL commits definitions at once too, and its clients know that.
    if (result.kind === 'count') client.transaction.noteWrite();
    await answer('fields' in result ? { ...result, fields: planned.label(result.fields) } : result);
  }
}

/** Takes the parameters that it uses off the list. */
async function evaluate(sql: string, parameters: Constant[], client: Client, signal: AbortSignal): Promise<Value> {
  const written = statementsOf(`SELECT ${sql}`)[0]!;
  let value: Value = null;
  await runStatement(written, parameters.splice(0, parameterPlaces(written).length), client, signal, async (result) => {
    if (result?.kind !== 'rows') return;
    for await (const { columns } of result.columns()) {
      const [datum, { type }] = [columns[0]![0] ?? null, result.fields[0]!];
      const text = datum === null ? null : scalarText(datum, type);
      value =
        typeof datum === 'boolean'
          ? datum
          : text !== null && isNumeric(type) && String(Number(text)) === text
            ? Number(text)
            : text;
    }
  });
  return value;
}
