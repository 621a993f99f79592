import { join } from 'node:path';
import { scriptOf } from '../../scripts/conformance/script.ts';
import { FLINK_SQL, missingForFlink, transcribe } from '../../scripts/peers/flink.ts';
import { scratchFolder } from './folders.ts';
import { needs } from './needs.ts';

export const needsJava = needs(missingForFlink());

/** Runs statements on Flink with Paimon, in one JVM, and gives each with its answer. */
export function runOnJava(warehouse: string, statements: readonly string[], variables = {}) {
  const script = join(scratchFolder({ 'script.sql': scriptOf(statements) }), 'script.sql');
  return transcribe(FLINK_SQL, ['--warehouse', warehouse, script], variables);
}
