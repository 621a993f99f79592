import { invalid, unsupported } from '../../types/errors.ts';
import type { Argument, Insert, Located, Show, Statement, StatementBody, SyncPart } from './ast.ts';
import { deletion, insert, merge, partitionSpec, update } from './changes.ts';
import type { Cursor } from './cursor.ts';
import { alter, create, drop } from './definitions.ts';
import { expression } from './expressions.ts';
import { query, seesQuery } from './queries.ts';
import { createTable } from './table-definitions.ts';

export function statement(cursor: Cursor): Statement {
  const { at, index } = cursor;
  const body = cursor.nested(statementBody);
  return { ...body, at, text: cursor.writtenText(index) };
}

function statementBody(cursor: Cursor): StatementBody {
  if (cursor.sees('(') || seesQuery(cursor)) return { kind: 'query', query: query(cursor) };
  const { at } = cursor;
  const verb = cursor.acceptOneOf(...VERBS);
  if (verb) return STATEMENTS[verb]!(cursor);
  const refused = cursor.acceptOneOf('ANALYZE', 'LOAD', 'UNLOAD', 'ADD', 'REMOVE', 'COMPILE');
  if (!refused) throw cursor.expected('a statement');
  const feature = `${refused} ${cursor.token.key}`.trim();
  throw unsupported(feature, { position: at, remedy: REPLACEMENTS[feature] ?? 'leave the statement out' });
}

const RUN_THE_INSERT = 'run the INSERT itself';

const REPLACEMENTS: Readonly<Record<string, string>> = {
  'LOAD DATA': "use 'lochan load', or INSERT from a table with 'connector' = 'filesystem'",
  'ADD JAR': 'leave it out: connectors are built in, and CREATE FUNCTION takes a JavaScript module',
  'COMPILE PLAN': RUN_THE_INSERT,
  'COMPILE AND': RUN_THE_INSERT,
};

const STATEMENTS: Readonly<Record<string, (cursor: Cursor) => StatementBody>> = {
  INSERT: insert,
  UPDATE: update,
  DELETE: deletion,
  MERGE: merge,
  CREATE: create,
  ALTER: alter,
  DROP: drop,
  SHOW: show,
  DESCRIBE: describe,
  DESC: describe,
  EXPLAIN: explain,
  SET: set,
  RESET: (cursor) => ({ kind: 'reset', key: cursor.done ? undefined : settingText(cursor) }),
  CALL: (cursor) => ({
    kind: 'call',
    procedure: cursor.name(),
    arguments: cursor.accept('(', ')') ? [] : cursor.tuple(argument),
  }),
  STOP(cursor) {
    cursor.expect('JOB');
    const name = cursor.string();
    // A job always stops at a checkpoint.
    cursor.accept('WITH', 'SAVEPOINT');
    cursor.refuse(
      ['WITH', 'DRAIN'],
      'STOP JOB … WITH DRAIN',
      'without it, open windows stay in the checkpoint until the next run',
    );
    return { kind: 'stopJob', name };
  },
  USE(cursor) {
    cursor.refuse(['MODULES'], 'USE MODULES', 'leave the statement out, as there is only the module core');
    return { kind: cursor.accept('CATALOG') ? 'useCatalog' : 'useDatabase', name: cursor.name() };
  },
  TRUNCATE(cursor) {
    cursor.expect('TABLE');
    return { kind: 'truncate', table: cursor.name() };
  },
  REPLACE(cursor) {
    cursor.expect('TABLE');
    return createTable(cursor, 'replace', false);
  },
  EXECUTE(cursor) {
    cursor.refuse(['PLAN'], 'EXECUTE PLAN', RUN_THE_INSERT);
    return cursor.nested(statementBody);
  },
  STATEMENT(cursor) {
    cursor.expect('SET', 'BEGIN');
    return statementSet(cursor);
  },
  BEGIN(cursor) {
    cursor.expect('STATEMENT', 'SET', ';');
    return statementSet(cursor);
  },
};

const VERBS = Object.keys(STATEMENTS);

function statementSet(cursor: Cursor): StatementBody {
  const inserts: (Insert & Located)[] = [];
  const parts: SyncPart[] = [];
  do {
    const { at } = cursor;
    const body = cursor.oneOf('INSERT', 'CREATE') === 'INSERT' ? insert(cursor) : create(cursor);
    if (body.kind === 'insert') inserts.push({ ...body, at });
    else if (body.kind === 'sync') parts.push(...body.parts);
    else
      throw invalid('a statement set holds INSERT, CREATE TABLE … AS TABLE or CREATE DATABASE … AS DATABASE', {
        position: at,
      });
    if (inserts.length > 0 && parts.length > 0) {
      throw unsupported('INSERT in one statement set with AS TABLE or AS DATABASE', {
        position: at,
        remedy: 'make a set for each kind',
      });
    }
    if (!cursor.sees('END')) cursor.expect(';');
  } while (!cursor.accept('END'));
  return parts.length > 0 ? { kind: 'sync', parts } : { kind: 'statementSet', inserts };
}

function argument(cursor: Cursor): Argument {
  const name = cursor.peek(1).key === '=>' ? cursor.anyIdentifier().name : undefined;
  if (name !== undefined) cursor.expect('=>');
  return { name, value: expression(cursor) };
}

function explain(cursor: Cursor): StatementBody {
  const details = ['ESTIMATED_COST', 'CHANGELOG_MODE', 'PLAN_ADVICE', 'JSON_EXECUTION_PLAN'];
  if (!cursor.accept('PLAN', 'FOR')) while (cursor.acceptOneOf(...details) && cursor.accept(','));
  return { kind: 'explain', statement: statement(cursor) };
}

function set(cursor: Cursor): StatementBody {
  if (cursor.done) return { kind: 'set', setting: undefined };
  const key = settingText(cursor);
  cursor.expect('=');
  return { kind: 'set', setting: { key, value: settingText(cursor) } };
}

/** Flink's shell also takes `SET a.b-c = 10 s`, without quotes. */
function settingText(cursor: Cursor): string {
  if (cursor.token.kind !== 'word' && cursor.token.kind !== 'number') return cursor.string();
  const from = cursor.index;
  while (!cursor.done && !cursor.sees('=')) cursor.advance();
  return cursor.writtenText(from);
}

const lower = <Word extends string>(word: Word): Lowercase<Word> => word.toLowerCase() as Lowercase<Word>;

function describe(cursor: Cursor): StatementBody {
  const modifier = <const Key extends string>(...keys: Key[]): Key | undefined => {
    const next = cursor.peek(1);
    return next.kind === 'end' || next.key === ';' || next.key === '.' ? undefined : cursor.acceptOneOf(...keys);
  };
  if (modifier('JOB')) throw unsupported('DESCRIBE JOB', { position: cursor.at, remedy: 'use SHOW JOBS' });
  const object = lower(modifier('CATALOG', 'DATABASE', 'FUNCTION', 'TABLE') ?? 'TABLE');
  return { kind: 'describe', object, extended: modifier('EXTENDED') !== undefined, name: cursor.name() };
}

function show(cursor: Cursor): StatementBody {
  if (cursor.accept('CURRENT')) return { kind: 'showCurrent', object: lower(cursor.oneOf('CATALOG', 'DATABASE')) };
  if (cursor.accept('CREATE')) {
    return { kind: 'showCreate', object: lower(cursor.oneOf('TABLE', 'VIEW', 'CATALOG')), name: cursor.name() };
  }
  if (cursor.accept('PARTITIONS')) {
    return { kind: 'showPartitions', table: cursor.name(), partition: cursor.done ? [] : partitionSpec(cursor) };
  }
  const objects = shownObjects(cursor);
  const within = objects === 'columns' ? cursor.oneOf('FROM', 'IN') : cursor.acceptOneOf('FROM', 'IN');
  return { kind: 'show', objects, within: within && cursor.name(), like: cursor.done ? undefined : likeClause(cursor) };
}

function shownObjects(cursor: Cursor): Show['objects'] {
  if (cursor.accept('USER', 'FUNCTIONS')) return 'userFunctions';
  if (cursor.accept('FULL', 'MODULES')) return 'fullModules';
  return lower(
    cursor.oneOf(
      'CATALOGS',
      'DATABASES',
      'TABLES',
      'VIEWS',
      'COLUMNS',
      'FUNCTIONS',
      'PROCEDURES',
      'MODULES',
      'JARS',
      'JOBS',
    ),
  );
}

function likeClause(cursor: Cursor): Show['like'] {
  return {
    negated: cursor.accept('NOT'),
    ignoreCase: cursor.oneOf('LIKE', 'ILIKE') === 'ILIKE',
    pattern: cursor.string(),
  };
}
