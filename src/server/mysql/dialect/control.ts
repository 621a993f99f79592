// MySQL's statements that act on the connection itself: SET, USE, KILL and those of transactions.
import type { Cursor } from '../../../sql/parse/cursor.ts';
import { unsupported } from '../../../types/errors.ts';
import type { Client } from '../client.ts';
import type { Value } from '../variables.ts';

/** Gives the value of an expression. */
export type Evaluate = (sql: string) => Promise<Value>;
export type Action = (evaluate: Evaluate) => Promise<void> | void;

const LEVELS = ['READ UNCOMMITTED', 'READ COMMITTED', 'REPEATABLE READ', 'SERIALIZABLE'];

/** What the statement does; undefined if it is none of these. */
export function controlAction(cursor: Cursor, client: Client): Action | undefined {
  const action = read(cursor, client);
  if (action && !cursor.done) throw cursor.expected('the end of the statement');
  return action;
}

function read(cursor: Cursor, client: Client): Action | undefined {
  // Flink's settings are in quotes, or have dots.
  if (cursor.sees('SET') && isMysqlSetting(cursor)) return assignments(cursor, client);
  if (
    cursor.sees('USE') &&
    cursor.peek(1).key !== 'MODULES' &&
    cursor.peek(2) === cursor.peek(3) &&
    cursor.peek(1) !== cursor.peek(2)
  ) {
    cursor.advance();
    const { name } = cursor.anyIdentifier();
    return () => client.use(name);
  }
  if (cursor.accept('KILL')) {
    const onlyQuery = cursor.acceptOneOf('QUERY', 'CONNECTION') === 'QUERY';
    const id = Number(cursor.wholeNumber());
    return () => client.kill(id, onlyQuery);
  }
  if (cursor.accept('START', 'TRANSACTION') || (!cursor.sees('BEGIN', 'STATEMENT') && cursor.accept('BEGIN'))) {
    cursor.accept('WORK');
    cursor.refuse(
      ['WITH', 'CONSISTENT'],
      'a transaction with one snapshot for all its queries',
      'create a tag, and have each query read that',
    );
    const readOnly = accessMode(cursor);
    return () => client.transaction.begin(readOnly);
  }
  cursor.refuse(['SAVEPOINT'], 'SAVEPOINT', 'each statement commits by itself');
  cursor.refuse(
    ['LOCK'],
    'LOCK TABLES',
    'leave it out: a query reads one snapshot of a table, whatever is written meanwhile',
  );
  const ending = cursor.acceptOneOf('COMMIT', 'ROLLBACK');
  if (!ending) return undefined;
  cursor.accept('WORK');
  return () => (ending === 'COMMIT' ? client.transaction.commit() : client.transaction.rollBack());
}

function isMysqlSetting(cursor: Cursor): boolean {
  const [first, second] = [cursor.peek(1), cursor.peek(2)];
  return first.key === '@' || (first.kind === 'word' && second.key !== '.' && second.key !== '-');
}

/** True for READ ONLY. */
function accessMode(cursor: Cursor): boolean | undefined {
  return cursor.accept('READ') ? cursor.oneOf('ONLY', 'WRITE') === 'ONLY' : undefined;
}

function assignments(cursor: Cursor, client: Client): Action {
  cursor.expect('SET');
  const actions = cursor.list(() => assignment(cursor, client));
  return async (evaluate) => {
    for (const action of actions) await action(evaluate);
  };
}

function assignment(cursor: Cursor, client: Client): Action {
  const { variables } = client;
  const isOfUser = !cursor.accept('@', '@') && cursor.accept('@');
  const scope = isOfUser ? undefined : cursor.acceptOneOf('SESSION', 'LOCAL', 'GLOBAL', 'PERSIST');
  if (scope === 'GLOBAL' || scope === 'PERSIST') throw unsupported(`SET ${scope}`, { remedy: 'use SET SESSION' });
  cursor.accept('.');
  if (!isOfUser && (cursor.accept('NAMES') || cursor.accept('CHARSET') || cursor.accept('CHARACTER', 'SET'))) {
    const { text } = cursor.advance();
    if (cursor.accept('COLLATE')) cursor.advance();
    return () => {
      for (const side of ['client', 'connection', 'results'])
        variables.set(`character_set_${side}`, /^default$/i.test(text) ? undefined : text);
    };
  }
  if (!isOfUser && cursor.accept('TRANSACTION')) return characteristics(cursor, client, scope !== undefined);
  const { name } = cursor.anyIdentifier();
  cursor.accept(':');
  cursor.expect('=');
  const value = valueIn(cursor);
  return async (evaluate) => {
    if (isOfUser) variables.setOfUser(name, (await value(evaluate)) ?? null);
    else variables.set(name, await value(evaluate));
    if (!isOfUser && name.toLowerCase() === 'autocommit' && variables.get(name)) client.transaction.commit();
  };
}

function characteristics(cursor: Cursor, client: Client, forSession: boolean): Action {
  let [level, readOnly]: [string?, boolean?] = [];
  do {
    if (cursor.accept('ISOLATION', 'LEVEL')) {
      level = LEVELS.find((words) => cursor.accept(...words.split(' ')));
      if (!level) throw cursor.expected('a level of isolation');
    } else {
      readOnly = accessMode(cursor);
      if (readOnly === undefined) throw cursor.expected('ISOLATION LEVEL, READ ONLY or READ WRITE');
    }
  } while (cursor.accept(','));
  return () => {
    if (level && forSession) client.variables.set('transaction_isolation', level.replace(' ', '-'));
    if (readOnly === undefined) return;
    if (forSession) client.variables.set('transaction_read_only', readOnly);
    else client.transaction.readOnly = readOnly;
  };
}

/** A lone word or literal stands for itself. DEFAULT gives undefined. */
function valueIn(cursor: Cursor): (evaluate: Evaluate) => Promise<Value | undefined> {
  const [start, { kind, key, text }] = [cursor.index, cursor.token];
  let depth = 0;
  do {
    const token = cursor.advance();
    depth += token.key === '(' ? 1 : token.key === ')' ? -1 : 0;
  } while (!cursor.done && (depth > 0 || cursor.token.key !== ','));
  if (cursor.index > start + 1 || kind === 'parameter') {
    const sql = cursor.writtenText(start);
    return (evaluate) => evaluate(sql);
  }
  const value = key === 'NULL' ? null : kind === 'number' ? Math.min(Number(text), Number.MAX_SAFE_INTEGER) : text;
  return async () => (key === 'DEFAULT' ? undefined : value);
}
