import { note } from './output.ts';
import type { ScriptFlag, SqlFlags } from './program.ts';
import { readScript } from './read-script.ts';
import { runScript } from './run-script.ts';
import { counted } from './terminal-text.ts';
import { interruption, withLake } from './with-lake.ts';

export async function sqlCommand(given: readonly ScriptFlag[], flags: SqlFlags): Promise<void> {
  if (given.length === 0 && process.stdin.isTTY) {
    const { repl } = await import('./repl/repl.ts');
    return withLake(flags, (lake) => repl(lake, flags), flags.var);
  }
  const wanted = given.length > 0 ? given : [{ path: '-' }];
  const scripts = await Promise.all(wanted.map((script) => ('path' in script ? readScript(script.path) : script)));
  const signal = interruption();
  await withLake(
    flags,
    async (lake) => {
      for (const script of scripts) {
        await runScript(lake, script, {
          format: flags.format,
          signal,
          finished(result, millis) {
            if (result.kind === 'count' && process.stderr.isTTY) note(`${counted(result.count, 'row')} written`);
            if (flags.time) note(`--~ ${Math.round(millis)} ms`);
          },
        });
      }
    },
    flags.var,
  );
}
