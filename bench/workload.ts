import type { Figure } from './figures.ts';
import type { Results } from './report.ts';

/** A statement, and the workload whose time it counts towards. Statements without one set up or check. */
export interface Statement {
  readonly sql: string;
  readonly workload?: string;
  /** The workload's time is the median of its statements', and not their sum. */
  readonly isSample?: boolean;
}

/** Statements that build on one another: a wrong answer among them discredits all of their workloads. */
export interface Scenario {
  readonly name: string;
  readonly input?: Input;
  readonly statements: readonly Statement[];
  /** Files that an engine must leave if it did the work, matched against paths within the database's folder. */
  readonly evidence?: { readonly pattern: RegExp; readonly lacking: string };
}

/** Tables that are generated once and kept between runs. */
export interface Input {
  readonly name: string;
  /** The engine that writes it, whatever `--input` says. */
  readonly writer?: EngineName;
  readonly statements: readonly string[];
}

export type EngineName = 'lochan' | 'command' | 'http' | 'port' | 'flink' | 'java' | 'rust' | 'python' | 'duckdb';

export interface Suite {
  readonly input?: Input;
  readonly engines: readonly EngineName[];
  /** Statements that tune one engine. */
  readonly settings?: Readonly<Partial<Record<EngineName, readonly string[]>>>;
  /** Untimed, so that the JVM has compiled its hot paths. Every engine runs it. */
  readonly warmUp: readonly string[];
  readonly scenarios: readonly Scenario[];
  /** Also report the sum of all workloads. */
  readonly total?: boolean;
  /** A table of the suite's own, printed first. */
  summary?(results: Results): string;
  /** By default, each workload against the fastest peer. */
  figures?(results: Results): Figure[];
  /** The report includes CPU time and memory. */
  readonly reportsResources?: boolean;
  /** Lochan's, unless `--memory` gives another. */
  readonly memory?: string;
  /** Also time a process from its start to its first answer. */
  readonly firstAnswer?: boolean;
}

export const untimed = (...statements: string[]): Statement[] => statements.map((sql) => ({ sql }));

export const timed = (workload: string, ...statements: string[]): Statement[] =>
  statements.map((sql) => ({ sql, workload }));

export const sampled = (workload: string, ...statements: string[]): Statement[] =>
  statements.map((sql) => ({ sql, workload, isSample: true }));

/** The median of three runs of a query. */
export const repeated = (workload: string, query: string): Statement[] => sampled(workload, query, query, query);

export const each = <T>(length: number, make: (index: number) => T): T[] => Array.from({ length }, (_, i) => make(i));
