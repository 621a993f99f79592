import { sinkSettings } from '../sql/bind/sink.ts';
import { streamSettings } from '../sql/incremental/settings.ts';
import { checkOptions, findOption, misspeltName } from '../table/options/known.ts';
import { invalid, unsupported } from '../types/errors.ts';
import { type Option, type Options, option, optionTypes, withoutOptions } from '../types/options.ts';
import { checkTimeZone, machineTimeZone } from '../types/time-zone.ts';

export const sessionSettings = {
  mode: option(optionTypes.choice('batch', 'streaming', 'automatic'), {
    key: 'execution.runtime-mode',
    default: 'batch',
    description: 'In streaming mode a query gives changes as they come, and an INSERT is a job.',
  }),
  jobName: option(optionTypes.text, {
    key: 'pipeline.name',
    description: "The name under which the next job keeps its checkpoint; by default its sinks' names.",
  }),
  interval: option(optionTypes.duration, {
    key: 'execution.checkpointing.interval',
    description: "The least time between a job's commits; by default 500 ms, or more if many tables change at once.",
  }),
  waitsForJobs: option(optionTypes.boolean, {
    key: 'table.dml-sync',
    default: 'false',
    description: 'A statement that starts a job waits for its end.',
  }),
  timeZone: option(optionTypes.text, {
    key: 'table.local-time-zone',
    default: 'default',
    description: "The zone of TIMESTAMP_LTZ values and of the current time; by default the machine's.",
  }),
};

export const declaredSettings = { ...sessionSettings, ...sinkSettings, ...streamSettings };

/** Flink's settings that would change answers, each with the one value that Lochan implements. */
export const FIXED: Options = {
  'table.sql-dialect': 'default',
  'table.exec.legacy-cast-behaviour': 'disabled',
  'table.dynamic-table-options.enabled': 'true',
  'table.exec.emit.early-fire.enabled': 'false',
  'table.exec.emit.late-fire.enabled': 'false',
  // A job that passed over Flink's savepoint would read its sources again, and double what its sinks hold.
  'execution.savepoint.path': '',
  'execution.state-recovery.path': '',
};

const WITHOUT_SAVEPOINT =
  "only Flink can read its savepoints. Leave the setting out, and either start the sources where Flink's job stopped, or write to empty tables, as rows would otherwise be doubled";

export const FOR_TABLES = 'paimon.';

/** What SET has set. Flink's other settings only tune its runtime, and are kept without effect. */
export class Settings {
  values: Options = {};

  set(key: string, value: string): void {
    const declared: Option<unknown>[] = Object.values(declaredSettings);
    const setting = declared.find((candidate) => [candidate.key, ...(candidate.aliases ?? [])].includes(key));
    const meant = setting
      ? undefined
      : misspeltName(
          key,
          declared.map(({ key }) => key),
        );
    if (meant) throw invalid(`unknown setting '${key}'; did you mean '${meant}'?`);
    setting?.read({ [key]: value });
    if (setting === sessionSettings.timeZone && value !== setting.default) checkTimeZone(value);
    if (Object.hasOwn(FIXED, key) && FIXED[key] !== value.toLowerCase())
      throw unsupported(`'${key}' = '${value}'`, { remedy: FIXED[key] ? 'leave the setting out' : WITHOUT_SAVEPOINT });
    if (!setting) checkOptions({ [key.replace(/^paimon(\.[^.]+){3}\./, '')]: value });
    this.values = { ...this.values, [key]: value };
  }

  reset(key: string | undefined): void {
    this.values = key === undefined ? {} : withoutOptions(this.values, [key]);
  }

  get streaming(): boolean {
    return sessionSettings.mode.read(this.values) === 'streaming';
  }

  get timeZone(): string {
    const zone = sessionSettings.timeZone.read(this.values);
    return zone === sessionSettings.timeZone.default ? machineTimeZone() : zone;
  }

  /**
   * The options that apply to a Paimon table: those set under their own names, and over them those set as
   * `paimon.<catalog>.<database>.<table>.<option>`, where `*` matches any name.
   */
  tableOptions(path: readonly string[]): Options {
    const entries = Object.entries(this.values);
    const general = entries.filter(([key]) => findOption(key));
    const aimed = entries.flatMap(([key, value]) => {
      const name = key.startsWith(FOR_TABLES) ? path.reduce(afterPart, key.slice(FOR_TABLES.length)) : undefined;
      return name ? [[name, value] as const] : [];
    });
    return Object.fromEntries([...general, ...aimed]);
  }
}

function afterPart(rest: string, part: string): string {
  const prefix = [`${part}.`, '*.'].find((candidate) => rest.startsWith(candidate));
  return prefix ? rest.slice(prefix.length) : '';
}
