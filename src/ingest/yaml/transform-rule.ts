import type { TableId } from '../../connectors/capture.ts';
import type { Expression, SelectItem } from '../../sql/parse/ast.ts';
import { type ParseOptions, parseExpression, parseQuery } from '../../sql/parse/parse.ts';
import { checkOptions } from '../../table/options/known.ts';
import { invalid } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { tableMatcher } from '../table-pattern.ts';
import type { Transform } from '../transform/transform.ts';
import { Block, type References, valuesIn } from './block.ts';
import { at, type Setting, type Text } from './document.ts';
import { transformOptions } from './options.ts';

export interface TransformRule {
  matches(table: TableId): boolean;
  readonly transform: Transform;
  readonly partitionKeys: readonly string[];
  readonly options: Options;
}

export async function readTransformRule(rule: Setting, references: References): Promise<TransformRule> {
  const block = await Block.read(rule, references, { raw: /^(projection|filter)$/, stored: /^table-options$/ });
  block.check(transformOptions);
  const matches = block.require(transformOptions.source, tableMatcher);
  const parse = async <T>(key: string, read: (text: Text, options: ParseOptions) => T): Promise<T | undefined> => {
    const text = block.setting(key)?.text();
    if (!text?.text.trim()) return undefined;
    const values = await valuesIn(key, text, references);
    return read(text, { variable: (name) => values.get(name) });
  };
  const primaryKey = block.get(transformOptions.primaryKey);
  const transform: Transform = {
    projection:
      (await parse(transformOptions.projection.key, projectionOf)) ?? projectionOf({ text: '*', at: rule.at }),
    filter: await parse(transformOptions.filter.key, filterOf),
    primaryKey: primaryKey?.length ? primaryKey : undefined,
    softDelete: block.get(transformOptions.converter) !== undefined,
    cdcDialect: true,
  };
  const { tableOptions, delimiter } = transformOptions;
  const options = at(block.placeOf(tableOptions.key), () =>
    optionsOf(block.get(tableOptions), block.get(delimiter) || ','),
  );
  return { matches, transform, partitionKeys: block.get(transformOptions.partitionKeys), options };
}

/** The text behind as much space as precedes it in the file, so that the parser's places are the file's. */
function placed(lead: string, { text, at: { line, column } }: Text): string {
  return `${'\n'.repeat(line - 1)}${lead.padEnd(column - 1)}${text.trimEnd()}`;
}

function projectionOf(written: Text, options?: ParseOptions): readonly SelectItem[] {
  const text = written.text.replace(/(^|[\s,])\\\*/g, '$1 *').replaceAll('\\*', '*');
  const query = parseQuery(placed('SELECT ', { ...written, text }), options);
  const isList =
    query.kind === 'select' && !(query.distinct || query.from || query.where || query.groupBy || query.having);
  if (!isList)
    throw invalid('a projection is a list of columns, without the clauses of a query', { position: written.at });
  return query.items;
}

function filterOf(written: Text, options: ParseOptions): Expression {
  return parseExpression(placed('', written), options);
}

function optionsOf(text: string, delimiter: string): Options {
  const pairs = text.split(delimiter).flatMap((pair) => {
    const [key, value] = pair.split(/=(.*)/s).map((part) => part.trim());
    if (key === '' && value === undefined) return [];
    if (key && value !== undefined) return [[key, value]];
    const remedy = `if a value holds '${delimiter}', separate the options by another 'table-options.delimiter'`;
    throw invalid(`'table-options' must have the form key=value${delimiter}key=value; ${remedy}`);
  });
  const options = Object.fromEntries(pairs);
  checkOptions(options);
  return options;
}
