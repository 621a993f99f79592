// Sums and products with Java's arithmetic: integers wrap, and a decimal that outgrows its type is NULL.
import { engineType } from '../../engine/sql-text.ts';
import { type DecimalType, MAX_PRECISION, wrapIntegerSql } from '../../expr/numbers.ts';
import { type DataType, type Field, isFloating, typeName } from '../../types/data-type.ts';
import { formatDecimal, powerOfTen } from '../../types/decimal.ts';
import { unsupported } from '../../types/errors.ts';
import { type Fold, MAX_PAIRED, type Pairwise, pairingValues, type Steps, stepwise } from './fold.ts';

/** The product of two fractions of this many digits still fits the engine's widest integer. */
const MAX_PRODUCT_SCALE = 19;

export function sum({ type }: Field): Fold {
  return {
    commutes: true,
    canRetract: true,
    pairwise: (many) => pairwiseSum(type, many),
    sql(input) {
      const { value, retracts } = input;
      if (isFloating(type) && !input.many) {
        return stepwise(input, type, {
          add: (total, next) => `${total} + ${next}`,
          retract: (total, next) => `coalesce(${total} - ${next}, -${next})`,
        });
      }
      const wide = isFloating(type) || type.kind === 'DECIMAL' ? value : `CAST(${value} AS HUGEINT)`;
      const total = `sum(${retracts ? `CASE WHEN ${retracts} THEN -${wide} ELSE ${wide} END` : value})`;
      if (type.kind === 'DOUBLE') return total;
      if (type.kind === 'FLOAT')
        return `coalesce(TRY_CAST(${total} AS FLOAT), CAST(${total} * 'inf'::DOUBLE AS FLOAT))`;
      return type.kind === 'DECIMAL' ? `TRY_CAST(${total} AS ${engineType(type)})` : wrapIntegerSql(total, type);
    },
  };
}

function pairwiseSum(type: DataType, many: boolean): Pairwise | undefined {
  if (isFloating(type)) return many ? pairingValues((earlier, later) => `${earlier} + ${later}`) : undefined;
  if (type.kind !== 'DECIMAL') {
    const wide = type.kind === 'BIGINT' ? 'HUGEINT' : 'BIGINT';
    return pairingValues((earlier, later) => wrapIntegerSql(`(CAST(${earlier} AS ${wide}) + ${later})`, type));
  }
  // Only the total may overflow, and no sum on the way to it.
  const precision = type.precision + String(MAX_PAIRED).length;
  if (precision > MAX_PRECISION) return undefined;
  const wide = engineType({ ...type, precision });
  return {
    ...pairingValues((earlier, later) => `CAST(CAST(${earlier} AS ${wide}) + ${later} AS ${wide})`),
    finish: (total) => `TRY_CAST(${total} AS ${engineType(type)})`,
  };
}

export function product({ name, type }: Field): Fold {
  const fold = (steps: Steps): Fold => ({
    commutes: true,
    canRetract: true,
    sql: (input) => stepwise(input, type, steps),
  });
  if (isFloating(type)) {
    return fold({ add: (total, next) => `${total} * ${next}`, retract: (total, next) => `${total} / ${next}` });
  }
  const cannotRetract = (value: string): string => `${value} = 0`;
  if (type.kind !== 'DECIMAL') {
    const wrapped =
      (operator: string) =>
      (total: string, next: string): string =>
        wrapIntegerSql(`(CAST(${total} AS HUGEINT) ${operator} ${next})`, type);
    return { ...fold({ add: wrapped('*'), retract: wrapped('//') }), cannotRetract };
  }
  if (type.scale > MAX_PRODUCT_SCALE)
    throw unsupported(`the product of ${typeName(type)} in column '${name}'`, {
      remedy: `use a DOUBLE, or a scale of at most ${MAX_PRODUCT_SCALE}`,
    });
  return { ...fold(decimalProduct(type)), cannotRetract, canRetract: type.precision + type.scale <= MAX_PRECISION };
}

/** Works on the sizes of unscaled values, and rounds half up. */
function decimalProduct(type: DecimalType): Steps {
  const one = `CAST('${powerOfTen(type.scale)}' AS HUGEINT)`;
  const smallest = `CAST('${formatDecimal(1n, type.scale)}' AS DECIMAL(${type.scale + 1},${type.scale}))`;
  const size = (value: string): string => `CAST(replace(CAST(abs(${value}) AS VARCHAR), '.', '') AS HUGEINT)`;
  const step =
    (unscaled: (left: string, right: string) => string) =>
    (total: string, next: string): string => {
      const signed = `(${unscaled(size(total), size(next))}) * sign(${total}) * sign(${next})`;
      return `TRY(CAST(CAST(${signed} AS DECIMAL(${MAX_PRECISION},0)) * ${smallest} AS ${engineType(type)}))`;
    };
  return {
    // In three parts, so that no part overflows unless the result does.
    add: step(
      (a, b) =>
        `${a} // ${one} * ${b} + ${a} % ${one} * (${b} // ${one}) + (${a} % ${one} * (${b} % ${one}) + ${one} // 2) // ${one}`,
    ),
    retract: step((a, b) => `(${a} * ${one} + ${b} // 2) // ${b}`),
  };
}
