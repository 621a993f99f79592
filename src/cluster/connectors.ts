// A connector's table, so that Flink's connector does what Lochan's does.
import { absolutePath } from '../catalog/location.ts';
import type { TableDefinition } from '../table/schema/definition.ts';
import { compareDatums } from '../types/datum.ts';
import { type Options, withoutOptions } from '../types/options.ts';

const ONLY_HERE = [
  'scan.reread.max-rows',
  'scan.unlogged-changes',
  'scan.parallel-deserialize-changelog.enabled',
  'scan.parallel-deserialize-changelog.handler.size',
];

export function connectorDefinition(definition: TableDefinition): TableDefinition {
  const options = connectorOptions(definition.options);
  const columns = definition.columns.map((column) =>
    options.connector === 'mysql-cdc' && column.kind === 'metadata' && column.key === 'op_type'
      ? { ...column, key: 'row_kind' }
      : column,
  );
  return { ...definition, columns, options };
}

function connectorOptions(options: Options): Options {
  switch (options.connector) {
    case 'filesystem':
      // Flink's processes have other working folders.
      return { ...options, path: absolutePath(options.path!) };
    case 'datagen':
      return { ...rowCountOf(options), ...options };
    case 'print':
      return withoutOptions(options, ['logger']);
    case 'mysql':
    case 'mysql-cdc':
      return { ...withoutOptions(options, ONLY_HERE), connector: 'mysql-cdc' };
    default:
      return options;
  }
}

/** The shortest sequence ends the table, which Flink's planner does not see. */
function rowCountOf(options: Options): Options {
  const lengths = Object.entries(options).flatMap(([key, value]) => {
    if (!key.endsWith('.kind') || value !== 'sequence') return [];
    const [start, end] = ['start', 'end'].map((bound) => BigInt(options[key.replace(/kind$/, bound)]!));
    return end! - start! + 1n;
  });
  const [shortest] = lengths.sort(compareDatums);
  return shortest === undefined ? {} : { 'number-of-rows': String(shortest) };
}
