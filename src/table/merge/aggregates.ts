// Paimon's aggregate functions.
import { quoteText } from '../../engine/sql-text.ts';
import { type DataType, dimensionOf, type Field, isNested, isNumeric, typeName } from '../../types/data-type.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { didYouMean } from '../../types/suggest.ts';
import { bitmapUnion } from './bitmap-fold.ts';
import { collect, mergeMap, nestedUpdate } from './collection-folds.ts';
import { type AggregateFunction, added, type Fold, type Pairwise, pairingValues, stepwise } from './fold.ts';
import { product, sum } from './number-folds.ts';
import { mergeOptions } from './options.ts';
import { where } from './records.ts';

type Takes = NonNullable<AggregateFunction['takes']>;

const ofKind = (name: string, kind: DataType['kind']): Takes => ({ name, test: (type) => type.kind === kind });
const numbers: Takes = { name: 'a number', test: isNumeric };
const booleans = ofKind('a BOOLEAN', 'BOOLEAN');
const ordered: Takes = {
  name: 'a number, string, binary string, date or time',
  test: (type) => !isNested(type) && type.kind !== 'BOOLEAN' && type.kind !== 'VARIANT',
};

function extreme(name: string, ofTwo: 'least' | 'greatest', takes: Takes): AggregateFunction {
  const pairwise = (): Pairwise => pairingValues((earlier, later) => `${ofTwo}(${earlier}, ${later})`);
  return { takes, bind: () => ({ commutes: true, sql: ({ value }) => `${name}(${value})`, pairwise }) };
}

function first(name: string, ofTwo: Pairwise['sql']): AggregateFunction {
  return {
    bind: () => ({ sql: ({ value, order }) => `${name}(${value}, ${order})`, pairwise: () => ({ sql: ofTwo }) }),
  };
}

const ifPresent: Pairwise['sql'] = (one, other) => `CASE WHEN ${one.present} THEN ${one.value} ELSE ${other.value} END`;
const ifNotNull: Pairwise['sql'] = (one, other) => `coalesce(${one.value}, ${other.value})`;

/** The last value, NULL or not. A retraction leaves NULL. */
export const lastValue: Fold = {
  canRetract: true,
  pairwise: () => ({ sql: (earlier, later) => ifPresent(later, earlier) }),
  sql(input) {
    const { retracts, late, order, arrival } = input;
    if (!retracts || !late) return `arg_max_null(${added(input)}, ${order})`;
    // A late value changes nothing, but a late retraction does.
    return `arg_max_null(${added(input)}, ${where(`(${retracts} OR NOT ${late})`, arrival)})`;
  },
};

/** Retracting anything but NULL leaves NULL. */
export function lastNonNullValue({ type }: Field): Fold {
  return {
    canRetract: true,
    pairwise: () => ({ sql: (earlier, later) => ifNotNull(later, earlier) }),
    sql(input) {
      const { value, order, retracts, late } = input;
      if (!retracts) return `arg_max(${value}, ${order})`;
      if (late) return stepwise(input, type, { add: (_, later) => later, retract: () => 'NULL' });
      return `arg_max_null(${added(input)}, ${where(`${value} IS NOT NULL`, order)})`;
    },
  };
}

const FUNCTIONS = new Map<string, AggregateFunction>(
  Object.entries({
    sum: { takes: numbers, bind: sum },
    product: { takes: numbers, bind: product },
    min: extreme('min', 'least', ordered),
    max: extreme('max', 'greatest', ordered),
    bool_and: extreme('bool_and', 'least', booleans),
    bool_or: extreme('bool_or', 'greatest', booleans),
    first_value: first('arg_min_null', ifPresent),
    first_non_null_value: first('arg_min', ifNotNull),
    first_not_null_value: first('arg_min', ifNotNull),
    last_value: { bind: () => lastValue },
    last_non_null_value: { bind: lastNonNullValue },
    listagg: {
      takes: ofKind('a STRING or VARCHAR', 'VARCHAR'),
      bind({ name }, options) {
        const delimiter = quoteText(mergeOptions.delimiter.read(options, name));
        return {
          sql: ({ value, order }) => `string_agg(${value}, ${delimiter} ORDER BY ${order})`,
          pairwise: () => pairingValues((earlier, later) => `${earlier} || ${delimiter} || ${later}`),
        };
      },
    },
    collect: {
      takes: { name: 'an ARRAY', test: (type) => type.kind === 'ARRAY' && !dimensionOf(type) },
      bind: collect,
    },
    rbm32: { takes: ofKind('a BYTES or VARBINARY', 'VARBINARY'), bind: bitmapUnion },
    merge_map: { takes: ofKind('a MAP', 'MAP'), bind: mergeMap },
    nested_update: {
      takes: { name: 'an ARRAY of ROW', test: (type) => type.kind === 'ARRAY' && type.element.kind === 'ROW' },
      bind: nestedUpdate,
    },
  } satisfies Record<string, AggregateFunction>),
);

/** Their values are the private formats of Java libraries. */
const SKETCHES = ['hll_sketch', 'theta_sketch', 'rbm64'];

/** The name of the function that the options give a column, if any. */
export function aggregateNameOf(field: Field, options: Options): string | undefined {
  return (
    mergeOptions.aggregateFunction.read(options, field.name) ?? mergeOptions.defaultAggregateFunction.read(options)
  );
}

export function bindAggregate(name: string, field: Field, options: Options): Fold {
  if (SKETCHES.includes(name))
    throw unsupported(`the aggregate function '${name}' of column '${field.name}'`, {
      remedy: 'use Paimon itself for this table',
    });
  const entry = FUNCTIONS.get(name);
  if (!entry) {
    throw invalid(
      `column '${field.name}' has the unknown aggregate function '${name}'${didYouMean(name, FUNCTIONS.keys())}`,
    );
  }
  if (entry.takes && !entry.takes.test(field.type)) {
    throw invalid(
      `the aggregate function '${name}' needs ${entry.takes.name}, but column '${field.name}' is ${typeName(field.type)}; ` +
        `set 'fields.${field.name}.aggregate-function' to another`,
    );
  }
  return entry.bind(field, options);
}
