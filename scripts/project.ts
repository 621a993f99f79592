import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** A path within the repository. */
export function projectPath(...parts: string[]): string {
  return join(fileURLToPath(new URL('..', import.meta.url)), ...parts);
}
