import { availableParallelism } from 'node:os';
import type { Step } from '../../scripts/conformance/script.ts';
import { FLINK_SQL } from '../../scripts/peers/flink.ts';
import type { EngineName } from '../workload.ts';
import { throughCommand, throughHttp, throughMysqlPort } from './interfaces.ts';
import { builtCommand, type Command, javaApi, nodeProgram, pythonProgram, transcribed } from './programs.ts';

export interface Script {
  readonly warehouse: string;
  readonly statements: readonly string[];
  /** Holds the statements, in a scratch folder that is also Lochan's home. */
  readonly file: string;
  /** Limits Lochan alone. */
  readonly memory: string | undefined;
}

export interface BenchEngine {
  readonly title: string;
  /** The `floor` does the work without a table format, so it is no peer. */
  readonly role: 'lochan' | 'peer' | 'floor';
  /** Statements that come before any script. */
  readonly settings?: readonly string[];
  /** It has no DDL, so Lochan creates its tables beforehand. */
  readonly needsTables?: boolean;
  /** Gives each statement's answer and cost. */
  run(script: Script): Promise<Step[]>;
  /** The quickest way from no process to an answer. */
  quickCommand?(script: Script): Promise<Command>;
}

const JAVA_HEAP = process.env.JAVA_OPTS ?? '-Xmx8g';

const rust = ({ warehouse, file }: Script): Promise<Command> =>
  pythonProgram('rust.py', 'bench/engines/requirements.txt', [warehouse, file]);

export const ENGINES: Readonly<Record<EngineName, BenchEngine>> = {
  lochan: {
    title: 'Lochan',
    role: 'lochan',
    run: transcribed(({ warehouse, file, memory }) => nodeProgram('lochan', [warehouse, file, memory ?? ''])),
    quickCommand: async ({ warehouse, file }) => ({
      program: process.execPath,
      args: [await builtCommand(), 'sql', '--warehouse', warehouse, '-f', file],
    }),
  },
  command: { title: '`lochan sql`', role: 'lochan', run: throughCommand },
  http: { title: 'HTTP', role: 'lochan', run: throughHttp },
  port: { title: 'The MySQL port', role: 'lochan', run: throughMysqlPort },
  flink: {
    title: 'Flink',
    role: 'peer',
    settings: [
      `SET 'parallelism.default' = '${availableParallelism()}'`,
      `SET 'table.exec.resource.default-parallelism' = '${availableParallelism()}'`,
      // A local cluster's default of 128 MB would make its joins and sorts spill.
      "SET 'taskmanager.memory.managed.size' = '2 gb'",
    ],
    run: transcribed(async ({ warehouse, file }) => ({
      program: FLINK_SQL,
      args: ['--time', '--warehouse', warehouse, file],
      variables: { JAVA_OPTS: JAVA_HEAP },
    })),
    quickCommand: async ({ warehouse, file }) => ({ program: FLINK_SQL, args: ['--warehouse', warehouse, file] }),
  },
  java: {
    title: 'Java API',
    role: 'peer',
    needsTables: true,
    run: transcribed(({ warehouse, file }) => javaApi(`-XX:+UseParallelGC -Xms2g ${JAVA_HEAP}`, [warehouse, file])),
    quickCommand: ({ warehouse, file }) => javaApi('-XX:TieredStopAtLevel=1 -XX:+UseSerialGC', [warehouse, file]),
  },
  rust: { title: 'paimon-rust', role: 'peer', run: transcribed(rust), quickCommand: rust },
  python: {
    title: 'PyPaimon',
    role: 'peer',
    needsTables: true,
    run: transcribed(({ warehouse, file }) =>
      pythonProgram('pypaimon-calls.py', 'peers/python/requirements.txt', [warehouse, file]),
    ),
  },
  duckdb: {
    title: 'DuckDB',
    role: 'floor',
    run: transcribed(({ warehouse, file }) => nodeProgram('duckdb', [warehouse, file])),
  },
};
