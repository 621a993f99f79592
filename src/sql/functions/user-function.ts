import { canAssign } from '../../expr/cast-rules.ts';
import type { ExpressionContext } from '../../expr/context.ts';
import { scripted } from '../../expr/scripted.ts';
import { type DataType, typeName } from '../../types/data-type.ts';
import type { Datum } from '../../types/datum.ts';
import { invalid, messageOf } from '../../types/errors.ts';
import { datumConverter } from '../../types/given-values.ts';
import { valueConverter } from '../../types/values.ts';
import type { Argument, ScalarCall } from './call.ts';
import { convertArgument, parameterTypes } from './definition.ts';

export type CallResolver = (args: readonly Argument[], context: ExpressionContext) => ScalarCall;

/** A scalar function written in TypeScript. One of a catalog's own may make its calls by itself. */
export type UserFunction = Declared & (Evaluated | { readonly resolve: CallResolver });

interface Declared {
  readonly name: string;
  readonly parameters: readonly DataType[];
  readonly returns: DataType;
  /** It may give different results for the same arguments. */
  readonly volatile?: boolean | undefined;
}

interface Evaluated {
  /** Takes and gives values as the library does. NULL arguments are passed in. */
  evaluate(...values: never[]): unknown;
}

/** A name can be defined again, so it does not identify the code. */
let definitions = 0;

export function userFunction(definition: UserFunction): CallResolver {
  if ('resolve' in definition) return definition.resolve;
  const { name, parameters, returns, volatile = false } = definition;
  const toValues = parameters.map(valueConverter);
  const toDatum = datumConverter(returns);
  const evaluate = (...values: Datum[]): Datum => {
    try {
      const result = toDatum(definition.evaluate(...(values.map((value, i) => toValues[i]!(value)) as never[])));
      if (result === null && !returns.nullable) throw invalid(`it returned NULL, but its type is ${typeName(returns)}`);
      return result;
    } catch (error) {
      throw invalid(`the function ${name} failed: ${messageOf(error)}`, { cause: error });
    }
  };
  const script = {
    key: `user ${definitions++}`,
    parameters,
    returns,
    volatile,
    takesNulls: true,
    fallible: true,
    evaluate,
  };
  const syntax = `${name}(${parameters.map(typeName).join(', ')})`;
  const takes = parameters.map((type) => (given: DataType) => (canAssign(given, type) ? type : undefined));
  return (args, context) => {
    parameterTypes({ name, syntax, args, context }, { takes });
    return {
      type: returns,
      volatile,
      emit: (given) =>
        scripted(
          context,
          script,
          args.map((arg, i) => convertArgument(given[i]!, arg, parameters[i]!, context)),
        ),
    };
  };
}
