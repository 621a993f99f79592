import { share, unlessNull } from '../../expr/share.ts';
import { type DataType, isNested, typeName, types, withNullable } from '../../types/data-type.ts';
import { invalid } from '../../types/errors.ts';
import type { Argument, ScalarCall } from './call.ts';
import { comparison } from './comparison.ts';
import {
  ANY,
  BOOLEAN,
  constantCall,
  convertArgument,
  type Invocation,
  mismatch,
  parameterTypes,
  type ScalarFunction,
  sharedType,
  translate,
} from './definition.ts';

/** `branches` alternate between a test and its result, and end with the result if no test holds. */
function choose(
  call: Invocation,
  branches: readonly Argument[],
): [DataType, (tests: string[], given: readonly string[]) => string] {
  if (branches.length < 3 || branches.length % 2 === 0) throw mismatch(call);
  const isResult = (_: unknown, i: number): boolean => i % 2 === 1 || i === branches.length - 1;
  const results = branches.filter(isResult);
  const type = sharedType({ ...call, args: results });
  if (type.kind === 'NULL')
    throw invalid(`at least one result of ${call.name} must be other than NULL, or cast to a type`);
  return [
    type,
    (tests, given) => {
      const values = given.filter(isResult).map((sql, i) => convertArgument(sql, results[i]!, type, call.context));
      return `CASE ${tests.map((test, i) => `WHEN ${test} THEN ${values[i]}`).join(' ')} ELSE ${values.at(-1)} END`;
    },
  ];
}

const testsOf = <T>(branches: readonly T[]): T[] => branches.slice(0, -1).filter((_, i) => i % 2 === 0);

function searchedCase(call: Invocation): ScalarCall {
  const [type, emit] = choose(call, call.args);
  const tests = testsOf(call.args);
  if (!tests.every((test) => BOOLEAN(test.type))) throw invalid(`the condition of ${call.name} must be a BOOLEAN`);
  const condition = (sql: string, i: number): string => convertArgument(sql, tests[i]!, types.boolean, call.context);
  return { type, emit: (given) => emit(testsOf(given).map(condition), given) };
}

function simpleCase(call: Invocation): ScalarCall {
  const [subject, ...branches] = call.args;
  const [type, emit] = choose(call, branches);
  const tests = testsOf(branches).map((value) => comparison('=', { ...call, args: [subject!, value] }));
  return {
    type,
    emit: ([value, ...given]) =>
      share([value!], (x) =>
        emit(
          testsOf(given).map((sql, i) => tests[i]!.emit([x, sql])),
          given,
        ),
      ),
  };
}

function coalesce(call: Invocation): ScalarCall {
  const type = sharedType(call);
  return translate(
    call,
    call.args.map(() => type),
    {
      returns: type,
      nullable: call.args.every((arg) => arg.type.nullable),
      sql: (args) => `coalesce(${args.join(', ')})`,
    },
  );
}

function nullIf(call: Invocation): ScalarCall {
  const equals = comparison('=', call);
  const parameters = call.args.map((arg) => arg.type);
  return translate(call, parameters, {
    returns: parameters[0]!,
    nullable: true,
    sql: (args) => `CASE WHEN ${equals.emit(args)} THEN NULL ELSE ${args[0]} END`,
  });
}

function extreme(call: Invocation): ScalarCall {
  const type = sharedType(call);
  if (isNested(type)) throw mismatch(call);
  return translate(
    call,
    call.args.map(() => type),
    {
      returns: type,
      sql: (args) => unlessNull(args, `${call.name}(${args.join(', ')})`),
    },
  );
}

export const CONDITIONAL: readonly ScalarFunction[] = [
  {
    syntax: 'CASE WHEN condition THEN result … [ELSE result] END',
    description: 'The result for the first condition that is TRUE.',
    resolve: searchedCase,
  },
  {
    syntax: 'CASE a WHEN value, … THEN result … [ELSE result] END',
    names: ['CASE OF'],
    description: 'The result for the first value that equals `a`.',
    resolve: simpleCase,
  },
  {
    syntax: 'IF(condition, a, b)',
    description: '`a` if the condition is TRUE, else `b`.',
    resolve(call) {
      parameterTypes(call, { takes: [BOOLEAN, ANY, ANY] });
      return searchedCase(call);
    },
  },
  { syntax: 'COALESCE(a, …)', description: 'The first argument that is not NULL.', resolve: coalesce },
  {
    syntax: 'IFNULL(a, b)',
    description: '`b` if `a` is NULL, else `a`.',
    resolve(call) {
      parameterTypes(call, { takes: [ANY, ANY] });
      return coalesce(call);
    },
  },
  { syntax: 'NULLIF(a, b)', description: 'NULL if the two are equal, else `a`.', resolve: nullIf },
  { syntax: 'GREATEST(a, …)', description: 'The greatest argument; NULL if any is NULL.', resolve: extreme },
  { syntax: 'LEAST(a, …)', description: 'The least argument; NULL if any is NULL.', resolve: extreme },
  {
    syntax: 'TYPEOF(a [, serializable])',
    description: "The name of the argument's type.",
    resolve(call) {
      const [type] = parameterTypes(call, { takes: [ANY, BOOLEAN], optional: 1 });
      const name = typeName(type!);
      const spelledOut = call.args[1]?.constant ? name.replace(/\bSTRING\b/g, 'VARCHAR(2147483647)') : name;
      return constantCall(spelledOut, withNullable(types.string, true));
    },
  },
];
