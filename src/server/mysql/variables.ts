// The system variables that clients ask for and set on connecting, and a connection's user variables.
import type { Settings } from '../../session/settings.ts';
import { sessionSettings } from '../../session/settings.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import { didYouMean } from '../../types/suggest.ts';
import { machineTimeZone } from '../../types/time-zone.ts';
import { CODES, PortError } from './errors.ts';

/** Clients choose their statements by it. */
export const SERVER_VERSION = '8.0.40-Lochan';
export const CHARACTER_SET = 'utf8mb4';
export const COLLATION = 'utf8mb4_bin';

export type Value = string | number | boolean | null;

const each = (names: string, value: Value): [string, Value][] => names.split(' ').map((name) => [name, value]);

/** Facts about the server. */
const FIXED = new Map<string, Value>([
  ['version', SERVER_VERSION],
  ['version_comment', 'Lochan'],
  ['version_compile_os', process.platform],
  ['version_compile_machine', process.arch],
  ['protocol_version', 10],
  ['license', 'Apache-2.0'],
  ['init_connect', ''],
  ['net_buffer_length', 16384],
  ['lower_case_table_names', 0],
  ['query_cache_size', 0],
  ['query_cache_type', 'OFF'],
  ['default_storage_engine', 'Paimon'],
  ...each('character_set_server character_set_database character_set_system', CHARACTER_SET),
  ...each('collation_server collation_database', COLLATION),
  ...each('performance_schema lower_case_file_system log_bin super_read_only innodb_read_only', false),
]);

/** A connection may set these. A new value must be of the same kind as the default. */
const SETTABLE = new Map<string, Value>([
  // Those that take effect.
  ['autocommit', true],
  ['transaction_read_only', false],
  ['sql_mode', 'ONLY_FULL_GROUP_BY,STRICT_TRANS_TABLES,PIPES_AS_CONCAT'],
  ['sql_select_limit', Number.MAX_SAFE_INTEGER],
  ['max_execution_time', 0],
  ['wait_timeout', 28_800],
  ['net_write_timeout', 60],
  // Those that are only kept.
  ['transaction_isolation', 'READ-COMMITTED'],
  ['interactive_timeout', 28_800],
  ['net_read_timeout', 30],
  ['group_concat_max_len', 1024],
  ['information_schema_stats_expiry', 0],
  ['session_track_system_variables', ''],
  ['session_track_transaction_info', 'OFF'],
  ['collation_connection', COLLATION],
  ...each('lock_wait_timeout innodb_lock_wait_timeout', 50),
  ...each('auto_increment_increment auto_increment_offset', 1),
  ...each('character_set_client character_set_connection character_set_results', CHARACTER_SET),
  ...each('foreign_key_checks unique_checks sql_notes sql_quote_show_create sql_big_selects', true),
  ...each('sql_auto_is_null sql_warnings session_track_schema session_track_state_change profiling', false),
]);

const OLD_NAMES = new Map([
  ['tx_isolation', 'transaction_isolation'],
  ['tx_read_only', 'transaction_read_only'],
]);

/** Timers reach no further. */
const LONGEST_WAIT_MILLIS = 2 ** 31 - 1;
const MOST_USER_VARIABLES = 1000;

export class Variables {
  private readonly values: Map<string, Value>;
  private readonly ofUser = new Map<string, Value>();

  /** `facts` are further variables that cannot be set. */
  constructor(
    private readonly settings: Settings,
    facts: Readonly<Record<string, Value>>,
  ) {
    this.values = new Map([...FIXED, ...SETTABLE, ...Object.entries(facts)]);
  }

  get all(): [string, Value][] {
    return [...this.values.keys(), 'time_zone', 'system_time_zone'].sort().map((name) => [name, this.get(name)]);
  }

  get(written: string): Value {
    const name = canonical(written);
    if (name === 'system_time_zone') return machineTimeZone();
    if (name === 'time_zone') return sessionSettings.timeZone.read(this.settings.values).replace(/^default$/, 'SYSTEM');
    if (this.values.has(name)) return this.values.get(name)!;
    throw new PortError(
      CODES.unknownVariable,
      `unknown system variable '${name}'${didYouMean(name, this.values.keys())}`,
    );
  }

  /** Undefined stands for DEFAULT. */
  set(written: string, value: Value | undefined): void {
    const name = canonical(written);
    if (name === 'time_zone') {
      const isOfSystem = value === undefined || /^system$/i.test(String(value));
      this.settings.set(sessionSettings.timeZone.key, isOfSystem ? 'default' : String(value));
    } else if (SETTABLE.has(name)) {
      this.values.set(name, value === undefined ? SETTABLE.get(name)! : checked(name, value));
    } else {
      this.get(name);
      throw invalid(`the variable '${name}' cannot be set`);
    }
  }

  getOfUser(name: string): Value {
    return this.ofUser.get(name.toLowerCase()) ?? null;
  }

  setOfUser(name: string, value: Value): void {
    if (this.ofUser.size >= MOST_USER_VARIABLES && !this.ofUser.has(name.toLowerCase()))
      throw invalid(`a connection may have at most ${MOST_USER_VARIABLES} user variables`);
    this.ofUser.set(name.toLowerCase(), value);
  }

  hasMode(mode: 'ANSI_QUOTES' | 'NO_BACKSLASH_ESCAPES'): boolean {
    const modes = String(this.get('sql_mode')).split(',');
    return modes.includes(mode) || (mode === 'ANSI_QUOTES' && modes.includes('ANSI'));
  }

  millis(name: 'wait_timeout' | 'net_write_timeout' | 'max_execution_time'): number {
    return Math.min(LONGEST_WAIT_MILLIS, Number(this.get(name)) * (name === 'max_execution_time' ? 1 : 1000));
  }
}

const canonical = (name: string): string => OLD_NAMES.get(name.toLowerCase()) ?? name.toLowerCase();

function checked(name: string, value: Value): Value {
  const text = String(value);
  switch (typeof SETTABLE.get(name)) {
    case 'boolean':
      if (/^(1|0|on|off|true|false)$/i.test(text)) return /^(1|on|true)$/i.test(text);
      throw invalid(`'${name}' must be ON or OFF, not '${text}'`);
    case 'number':
      if (/^\d+$/.test(text)) return Math.min(Number(text), Number.MAX_SAFE_INTEGER);
      throw invalid(`'${name}' must be a whole number, not '${text}'`);
    default:
      // NULL and binary ask for results as they are stored, which is in UTF-8.
      if (name.startsWith('character_set') && !/^(utf8(mb[34])?|ascii|binary|null)$/i.test(text))
        throw unsupported(`the character set '${text}', as opposed to ${CHARACTER_SET},`, {
          remedy: `connect with ${CHARACTER_SET}`,
        });
      return name === 'sql_mode' ? text.toUpperCase() : value;
  }
}
