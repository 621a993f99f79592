import { note, writeData } from './output.ts';
import type { LakeFlags } from './program.ts';
import { counted } from './terminal-text.ts';
import { interruption, withLake } from './with-lake.ts';

export function doctorCommand(
  table: string | undefined,
  flags: LakeFlags & { readonly format: 'text' | 'jsonl' },
): Promise<void> {
  return withLake(flags, async (lake) => {
    const counts = { table: 0, error: 0, warning: 0 };
    for await (const checkup of lake.doctor(table, { signal: interruption() })) {
      counts.table++;
      for (const finding of checkup.findings) {
        const { severity, message, sql } = finding;
        counts[severity]++;
        const text = `${checkup.table}: ${severity}: ${message}${sql ? `\n    ${sql}` : ''}`;
        await writeData(`${flags.format === 'jsonl' ? JSON.stringify({ table: checkup.table, ...finding }) : text}\n`);
      }
    }
    note(
      Object.entries(counts)
        .map(([noun, count]) => counted(count, noun))
        .join(', '),
    );
    if (counts.error > 0) process.exitCode = 1;
  });
}
