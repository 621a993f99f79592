import type { TableId } from '../../connectors/capture.ts';
import { requireSafeName } from '../../storage/names.ts';
import { invalid } from '../../types/errors.ts';
import { routeMatcher } from '../table-pattern.ts';
import { Block, type References } from './block.ts';
import type { Setting } from './document.ts';
import { routeOptions } from './options.ts';

export interface Route {
  /** Undefined for a table that does not take the route. */
  sinkOf(table: TableId): TableId | undefined;
}

const GROUP = /\$(\d)/g;

/** `database.table`, split at its one dot. */
export function tableIdOf(text: string): TableId {
  const [database, name, ...more] = text.split('.').map((part) => part.trim());
  if (!database || !name || more.length > 0) throw invalid(`'${text}' must have the form database.table`);
  return { database: requireSafeName(database, 'database'), name: requireSafeName(name, 'table') };
}

export async function readRoute(rule: Setting, references: References): Promise<Route> {
  const block = await Block.read(rule, references);
  block.check(routeOptions);
  const { groupCount, match } = block.require(routeOptions.source, routeMatcher);
  const symbol = block.get(routeOptions.symbol);

  const sink = block.require(routeOptions.sink, (text) => {
    if (symbol) return tableIdOf(text.replaceAll(symbol, '${}'));
    if (text.includes('<>'))
      throw invalid("for <> to stand for the table's name, add 'replace-symbol: <>' to the route");
    const stray = [...text.matchAll(GROUP)].find(([, group]) => Number(group) > groupCount);
    if (stray)
      throw invalid(
        `the pattern of 'source-table' has no group ${stray[1]} in parentheses for ${stray[0]}; put the part to be reused in parentheses`,
      );
    return tableIdOf(text);
  });
  const sinkOf = (table: TableId): TableId | undefined => {
    const groups = match(table);
    if (!groups) return undefined;
    const fill = (part: string): string =>
      symbol ? part.replaceAll('${}', () => table.name) : part.replace(GROUP, (_, group) => groups[Number(group)]!);
    return { database: fill(sink.database), name: fill(sink.name) };
  };
  return { sinkOf };
}
