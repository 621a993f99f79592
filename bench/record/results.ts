// The results that docs/performance.md shows, a file for each part, and the reasons for their misses.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { Document, parse, visit } from 'yaml';
import { projectPath } from '../../scripts/project.ts';
import type { Report } from '../figures.ts';

export interface Result extends Report {
  readonly machine: string;
  /** Those that repeat the run. */
  readonly flags: string;
}

export interface Reason {
  /** Matches the whole of `PART: WORKLOAD`. */
  readonly workloads: RegExp;
  readonly reason: string;
}

const fileOf = (name: string): string => projectPath(`bench/results/${name}.yaml`);

export function saveResult(part: string, result: Result): void {
  const document = new Document(result, (_: unknown, value: unknown) =>
    typeof value === 'number' ? Number(value.toPrecision(6)) : value,
  );
  visit(document, {
    Map(_, map, path) {
      map.flow = path.length > 1;
    },
  });
  writeFileSync(fileOf(part), document.toString({ lineWidth: 0 }));
}

export function savedResult(part: string): Result | undefined {
  return existsSync(fileOf(part)) ? parse(readFileSync(fileOf(part), 'utf8')) : undefined;
}

export function reasonsForMisses(): Reason[] {
  const reasons: Record<string, string> = parse(readFileSync(fileOf('misses'), 'utf8')) ?? {};
  return Object.entries(reasons).map(([pattern, reason]) => ({ workloads: new RegExp(`^(?:${pattern})$`), reason }));
}
