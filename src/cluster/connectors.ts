// A connector's options, so that Flink's connector does what Lochan's does.
import { absolutePath } from '../catalog/location.ts';
import { compareDatums } from '../types/datum.ts';
import { type Options, withoutOptions } from '../types/options.ts';

export function connectorOptions(options: Options): Options {
  switch (options.connector) {
    case 'filesystem':
      // Flink's processes have other working folders.
      return { ...options, path: absolutePath(options.path!) };
    case 'datagen':
      return { ...rowCountOf(options), ...options };
    case 'mysql-cdc':
      return withoutOptions(options, ['scan.reread.max-rows']);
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
