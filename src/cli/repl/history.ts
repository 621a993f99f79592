import { appendFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { maskSecrets } from '../../sql/parse/mask-secrets.ts';

const KEPT_ENTRIES = 1000;
const LONGEST_ENTRY = 20_000;
const PRIVATE = { mode: 0o600 };

/** What was entered, oldest first. The file has an entry a line; the shell works without it if it cannot be written. */
export class History {
  private constructor(
    private readonly path: string,
    readonly entries: string[],
  ) {}

  static async open(home: string): Promise<History> {
    const path = join(home, 'history');
    await mkdir(home, { recursive: true, mode: 0o700 }).catch(() => {});
    const lines = (await readFile(path, 'utf8').catch(() => '')).split('\n').filter(Boolean);
    const kept = lines.slice(-KEPT_ENTRIES);
    if (lines.length > 2 * KEPT_ENTRIES) await writeFile(path, `${kept.join('\n')}\n`, PRIVATE).catch(() => {});
    return new History(
      path,
      kept.map((line) => line.replaceAll('\r', '\n')),
    );
  }

  async add(entry: string): Promise<void> {
    if (entry === this.entries.at(-1)) return;
    this.entries.push(entry);
    if (entry.length > LONGEST_ENTRY || entry.startsWith(' ') || maskSecrets(entry) !== entry) return;
    await appendFile(this.path, `${entry.replaceAll('\n', '\r')}\n`, PRIVATE).catch(() => {});
  }
}
