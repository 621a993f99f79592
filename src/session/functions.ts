// Users' functions: those that the library registers, and those that CREATE FUNCTION loads from a module.

import { stat } from 'node:fs/promises';
import type { ModuleFunction } from '../catalog/catalog.ts';
import { absolutePath } from '../catalog/location.ts';
import { FUNCTION_NAMES } from '../sql/functions/registry.ts';
import type { UserFunction } from '../sql/functions/user-function.ts';
import type { FunctionDefinition, FunctionScope, Name, StatementOf } from '../sql/parse/ast.ts';
import { parseType } from '../sql/parse/parse.ts';
import { invalid, messageOf, unsupported } from '../types/errors.ts';
import { didYouMean } from '../types/suggest.ts';
import { blobFunction } from './blob-functions.ts';
import type { FullName, Scope, Session } from './session.ts';

/** A scalar function written in TypeScript or JavaScript. Types are written as in SQL, such as `DECIMAL(10, 2)`. */
export interface ScalarFunction {
  readonly parameters: readonly string[];
  readonly returns: string;
  /** It may give different results for the same arguments. */
  readonly volatile?: boolean;
  /** Runs once for each row, NULL arguments included, with the values that queries give. It cannot be async. */
  evaluate(...values: never[]): unknown;
}

const MODULE = /^(.+\.[cm]?[jt]s)(?:#(.+))?$/;

export function checkedFunction(name: string, definition: ScalarFunction): UserFunction {
  const { parameters, returns, volatile, evaluate } = definition ?? {};
  const isText = (type: unknown): boolean => typeof type === 'string';
  if (!Array.isArray(parameters) || ![returns, ...parameters].every(isText) || typeof evaluate !== 'function') {
    throw invalid(`function '${name}' must look like { parameters: ['INT'], returns: 'INT', evaluate: (n) => n + 1 }`);
  }
  if (FUNCTION_NAMES.includes(name.toUpperCase()))
    throw invalid(`'${name}' is a built-in function; choose another name`);
  return {
    name,
    parameters: parameters.map(parseType),
    returns: parseType(returns),
    volatile,
    evaluate: evaluate.bind(definition),
  };
}

/** The functions of one scope that could have a name. */
interface Slot {
  has(): Promise<boolean>;
  set(source: ModuleFunction, code: UserFunction): Promise<void> | void;
  delete(): Promise<boolean> | boolean;
}

/** Letter case does not count in a function's name. */
function functionName(session: Session, written: Name, scope?: Scope): FullName {
  const name = session.qualify(written, scope);
  return { ...name, name: name.name.toLowerCase() };
}

async function slotOf(session: Session, written: Name, scope: FunctionScope): Promise<Slot> {
  const name = functionName(session, written);
  const { systemFunctions, temporaryFunctions } = session;
  if (scope === 'temporarySystem') {
    if (written.parts.length > 1) throw invalid('a system function belongs to no database', { position: written.at });
    return {
      has: async () => systemFunctions.has(name.name),
      set: (_, code) => void systemFunctions.set(name.name, code),
      delete: () => systemFunctions.delete(name.name),
    };
  }
  if (scope === 'temporary') {
    return {
      has: async () => temporaryFunctions.get(name) !== undefined,
      set: (_, code) => temporaryFunctions.set(name, code),
      delete: () => temporaryFunctions.delete(name),
    };
  }
  const stored = (await session.catalogWith(name)).functions(name.database);
  return {
    has: async () => (await stored.find(name.name)) !== undefined,
    set: (source) => stored.replace(name.name, source),
    delete: () => stored.delete(name.name),
  };
}

export async function defineFunction(
  session: Session,
  statement: StatementOf<'createFunction' | 'alterFunction'>,
): Promise<void> {
  const slot = await slotOf(session, statement.name, statement.scope);
  const name = statement.name.parts.at(-1)!;
  const creating = statement.kind === 'createFunction';
  if ((await slot.has()) === creating) {
    if (creating ? statement.ifNotExists : statement.ifExists) return;
    throw invalid(`function '${name}' ${creating ? 'already exists' : 'does not exist'}`);
  }
  const source = moduleOf(statement);
  session.access.requireModule(source.path);
  await slot.set(source, await load(name, source));
}

export async function dropFunction(
  session: Session,
  { name, scope, ifExists }: StatementOf<'dropFunction'>,
): Promise<void> {
  if ((await (await slotOf(session, name, scope)).delete()) || ifExists) return;
  const kind = { catalog: 'saved', temporary: 'temporary', temporarySystem: 'temporary system' }[scope];
  throw invalid(`there is no ${kind} function '${name.parts.join('.')}'`);
}

export async function findFunction(session: Session, written: Name, scope: Scope): Promise<UserFunction | undefined> {
  const name = functionName(session, written, scope);
  const system = written.parts.length === 1 ? session.systemFunctions.get(name.name) : undefined;
  const temporary = system ?? session.temporaryFunctions.get(name);
  const known = temporary ?? blobFunction(session, name);
  if (known) return known;
  const source = await (await session.catalogs.get(name.catalog)).functions(name.database).find(name.name);
  return source && load(name.name, source);
}

export async function userFunctionNames(session: Session, scope: Scope): Promise<string[]> {
  const stored = await (await session.catalogs.get(scope.catalog)).functions(scope.database).names();
  return [...new Set([...session.systemFunctions.keys(), ...session.temporaryFunctions.namesIn(scope), ...stored])];
}

/** `AS './file.ts#name'`, or `AS 'name' USING FILE './file.ts'`. Without a name, the default export is meant. */
function moduleOf({ identifier, language, resources }: FunctionDefinition): ModuleFunction {
  const [, path, exportName = 'default'] =
    MODULE.exec(resources.length === 1 ? `${resources[0]}#${identifier}` : identifier) ?? [];
  if (path === undefined || (language !== undefined && !['JAVASCRIPT', 'TYPESCRIPT'].includes(language))) {
    throw unsupported(`a function in ${language ?? 'JAVA'}`, {
      remedy: "write it in JavaScript or TypeScript, and name its module, as in AS './functions.ts#name'",
    });
  }
  return { path: absolutePath(path), exportName };
}

/** Each version of a file is run once, and the engine registers each of its functions once. */
const loaded = new Map<string, UserFunction>();

async function load(name: string, { path, exportName }: ModuleFunction): Promise<UserFunction> {
  const fail = (cause: unknown): never => {
    throw invalid(`cannot load function '${name}' from ${path}: ${messageOf(cause)}`, { cause });
  };
  const key = JSON.stringify([name, path, exportName, (await stat(path).catch(fail)).mtimeMs]);
  if (loaded.has(key)) return loaded.get(key)!;
  const exports = await importModule(path).catch(fail);
  const definition = exports[exportName];
  if (!definition)
    throw invalid(`${path} has no export '${exportName}'${didYouMean(exportName, Object.keys(exports))}`);
  loaded.set(key, checkedFunction(name, definition));
  return loaded.get(key)!;
}

async function importModule(path: string): Promise<Record<string, ScalarFunction | undefined>> {
  const { createJiti } = await import('jiti');
  return createJiti(path, { fsCache: false, moduleCache: false }).import(path);
}
