import { join } from 'node:path';
import { scriptOf } from '../../scripts/conformance/script.ts';
import { FLINK_SQL, missingForFlink, transcribe } from '../../scripts/flink.ts';
import { scratchFolder } from './folders.ts';

const missing = missingForFlink();

/** Options for a test that runs Java. Without the tools it is skipped, except under CI, where it fails. */
export const needsJava = {
  skip: missing.length > 0 && process.env.CI !== 'true' && `needs ${missing.join(', ')}`,
};

/** Runs statements on Flink with Paimon, in one JVM, and gives each with its answer. */
export function runOnJava(warehouse: string, statements: readonly string[]) {
  const script = join(scratchFolder({ 'script.sql': scriptOf(statements) }), 'script.sql');
  return transcribe(FLINK_SQL, ['--warehouse', warehouse, script]);
}
