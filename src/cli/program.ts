// The commands and their flags. Each action loads its module when it runs, so that `--help` loads no engine.
import { Command, InvalidArgumentError, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { invalid } from '../types/errors.ts';

export interface LakeFlags {
  readonly warehouse: string;
  readonly warehouseOption?: Readonly<Record<string, string>>;
  readonly memory?: string;
}

export type ResultFormat = 'table' | 'csv' | 'jsonl';

/** A script given with `-e`, or the path given with `-f`. */
export type ScriptFlag = { readonly text: string } | { readonly path: string };

export interface SqlFlags extends LakeFlags {
  readonly format: ResultFormat;
  readonly time?: boolean;
  readonly once?: boolean;
  readonly fresh?: boolean;
  readonly var?: Readonly<Record<string, string>>;
}

function pair(text: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const [name, value] = text.split(/=(.*)/s);
  // The parser's own message would repeat the text, which may be a secret.
  if (!name || value === undefined) throw invalid('a flag that takes NAME=VALUE was given no name and equals sign');
  return { ...earlier, [name]: value };
}

const names = (text: string, earlier: readonly string[] = []): string[] => [
  ...earlier,
  ...text.split(',').map((name) => name.trim()),
];

function count(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

function port(text: string): number {
  if (count(text) > 65535) throw new InvalidArgumentError('It must be at most 65535.');
  return count(text);
}

const repeated = (text: string, earlier: readonly string[] = []): string[] => [...earlier, text];

const DEFAULT_PORT = 8181;

export function program(): Command {
  const lochan = new Command('lochan')
    .description('Apache Paimon tables and Flink SQL in one Node process.')
    .version(manifest.version)
    .option(
      '-w, --warehouse <folder>',
      'the folder of the catalog `lake`, or a place such as s3://bucket/lake',
      './warehouse',
    )
    .option(
      '--warehouse-option <name=value>',
      'how a remote warehouse is reached, such as s3.endpoint=…; repeatable',
      pair,
    )
    .option('--memory <size>', 'the memory to stay within, such as 1GB (default: half of what the machine allows)')
    .configureHelp({ showGlobalOptions: true });

  const scripts: ScriptFlag[] = [];
  lochan
    .command('sql')
    .description('Run statements from -e, -f or standard input; in a terminal, without those, start the shell.')
    .option('-e, --execute <sql>', 'run these statements; repeatable', (text) => scripts.push({ text }))
    .option('-f, --file <path>', 'run this script, or standard input for -; repeatable', (path) =>
      scripts.push({ path }),
    )
    .addOption(
      new Option('--format <format>', 'how results are printed').choices(['table', 'csv', 'jsonl']).default('table'),
    )
    .option('--time', "print each statement's time on standard error")
    .option('--once', 'end each streaming statement once it has taken all that its sources held at its start')
    .option('--fresh', "start jobs from the beginning, and forget their checkpoints; their sinks' rows stay")
    .option('--var <name=value>', 'the value of ${name}; repeatable', pair)
    .allowExcessArguments()
    .action(async (_, command: Command) => {
      if (command.args.length > 0)
        throw invalid('give statements after -e, in quotes, or the path of a script after -f');
      await (await import('./sql.ts')).sqlCommand(scripts, command.optsWithGlobals());
    });

  lochan
    .command('run')
    .description(
      'Run a YAML pipeline, or the jobs of a SQL script, from where it last stopped until it is interrupted.',
    )
    .argument('<file>', 'a .yaml, .yml or .sql file')
    .option('--var <name=value>', 'the value of ${name}; repeatable', pair)
    .option('--once', 'end when all that the sources held at launch is committed')
    .option('--fresh', 'forget the checkpoint and start from the beginning; what the sinks hold stays')
    .option('--reload <table>', "copy a pipeline's source table again, in place of its rows; repeatable", names)
    .option('--on <gateway>', 'run it on the Flink cluster whose SQL Gateway has this URL, such as http://flink:8083')
    .action(async (file: string, _, command: Command) =>
      (await import('./run.ts')).runCommand(file, command.optsWithGlobals()),
    );

  lochan
    .command('verify')
    .description("Compare a pipeline's source with its tables, while both are live. It fails if they differ.")
    .argument('<file>', "the pipeline's .yaml file")
    .option('--var <name=value>', 'the value of ${name}; repeatable', pair)
    .option('--repair', "write the source's rows over those that differ")
    .option('--max-keys <count>', 'how many differences of each table to name (default: 20)', count)
    .action(async (file: string, _, command: Command) =>
      (await import('./verify.ts')).verifyCommand(file, command.optsWithGlobals()),
    );

  lochan
    .command('export')
    .description('Stop a pipeline here for good, and write one for Flink CDC that starts at its exact position.')
    .argument('<file>', "the pipeline's .yaml file")
    .argument('<output>', 'a new file, which will hold the values of its secrets')
    .option('--var <name=value>', 'the value of ${name}; repeatable', pair)
    .action(async (file: string, output: string, _, command: Command) =>
      (await import('./export.ts')).exportCommand(file, output, command.optsWithGlobals()),
    );

  lochan
    .command('load')
    .description('Load a CSV, JSON or Parquet file by column name, into a table that is created if it is absent.')
    .argument('<file>', 'the file, or - for standard input')
    .argument('<table>', 'such as orders or shop.orders')
    .option('-k, --key <columns>', "a new table's primary key, such as id or region,id", names)
    .option('--partition-by <columns>', "a new table's partition columns", names)
    .option('--type <column=type>', "a new table's column type, in place of the inferred one; repeatable", pair)
    .option('--option <key=value>', 'an option of a new table, such as bucket=4; repeatable', pair)
    .option('--overwrite', "replace the table's rows; in a partitioned table, those of the file's partitions")
    .option('--allow-missing', "write NULL over the table's columns that the file lacks")
    .option('--ignore-extra', "leave out the file's columns that the table lacks")
    .addOption(
      new Option('--format <format>', "the file's format (default: by its content)").choices([
        'csv',
        'json',
        'parquet',
      ]),
    )
    .option('--encoding <name>', 'the encoding of a file without a byte-order mark (default: utf-8)')
    .option('--delimiter <character>', "CSV's separator (default: whichever of , ; | and tab fits)")
    .option('--no-quotes', 'quotes in CSV are ordinary characters')
    .option('--skip <lines>', "the number of lines above CSV's header", count)
    .option('--columns <names>', 'the column names of CSV without a header', names)
    .option('--null <text>', 'a text that stands for NULL; repeatable', repeated)
    .addOption(new Option('--date-order <order>', 'how to read 01/02/2024').choices(['dmy', 'mdy']))
    .addOption(new Option('--decimal-separator <character>', 'how to read 1,234 and 1.234').choices(['.', ',']))
    .action(async (file: string, table: string, _, command: Command) =>
      (await import('./load.ts')).loadCommand(file, table, command.optsWithGlobals()),
    );

  lochan
    .command('doctor')
    .description(
      'Check tables for damage and poor shape, and print the SQL that mends each finding. It changes nothing.',
    )
    .argument('[table]', 'such as shop.orders; by default every table of the warehouse')
    .addOption(new Option('--format <format>', 'how findings are printed').choices(['text', 'jsonl']).default('text'))
    .action(async (table: string | undefined, _, command: Command) =>
      (await import('./doctor.ts')).doctorCommand(table, command.optsWithGlobals()),
    );

  lochan
    .command('serve')
    .description(
      'Serve the console, the HTTP API, the REST catalog and metrics, and keep deployed jobs running. ' +
        'Clients need the token in LOCHAN_TOKEN or LOCHAN_READ_ONLY_TOKEN; without those, tokens are made and printed.',
    )
    .option('--port <number>', 'the HTTP port; 0 takes a free one', port, DEFAULT_PORT)
    .option('--mysql-port <number>', "also speak MySQL's protocol, on this port", port)
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
    .option('--tls-cert <file>', 'serve both ports with TLS, under this PEM certificate chain')
    .option('--tls-key <file>', "the certificate's PEM key")
    .option(
      '--allow-host <name>',
      "a name under which clients reach the server, besides the machine's; repeatable",
      repeated,
    )
    .option('--public-url <url>', 'where others reach the server, for the presigned URLs of blobs')
    .option('--allow-path <folder>', 'a folder outside the warehouse that clients may name; repeatable', repeated)
    .option(
      '--allow-cluster <gateway>',
      'the URL of a SQL Gateway on whose Flink cluster jobs may run; repeatable',
      repeated,
    )
    .option(
      '--allow-modules <folder>',
      'a folder whose code clients may run with CREATE FUNCTION; repeatable',
      repeated,
    )
    .option(
      '--max-request-size <size>',
      'the largest request to take (default: 1MB over HTTP, 16MB over the MySQL port)',
    )
    .option('--var <name=value>', 'the value of ${name} in jobs and SQL; repeatable', pair)
    .addOption(
      new Option('--log-level <level>', 'the least that is logged; debug adds each successful GET')
        .choices(['debug', 'info', 'warn', 'error'])
        .default('info'),
    )
    .action(async (_, command: Command) => (await import('./serve.ts')).serveCommand(command.optsWithGlobals()));

  const secret = lochan.command('secret').description('Keep the values of ${secret_values.NAME}.');
  secret
    .command('set')
    .description('Store a secret. Without a value it is asked for, or read from standard input.')
    .argument('<name>')
    .argument('[value]', 'other users of the machine can see arguments, so prefer to leave it out')
    .action(async (name: string, value: string | undefined, _, command: Command) =>
      (await import('./secret.ts')).setSecret(name, value, command.optsWithGlobals()),
    );
  secret
    .command('list')
    .description('Print the names of the stored secrets.')
    .action(async (_, command: Command) => (await import('./secret.ts')).listSecrets(command.optsWithGlobals()));
  secret
    .command('remove')
    .description('Forget a secret.')
    .argument('<name>')
    .action(async (name: string, _, command: Command) =>
      (await import('./secret.ts')).removeSecret(name, command.optsWithGlobals()),
    );

  lochan
    .command('demo')
    .description('Stream changing orders into fresh totals and look back in time, in a new database of the warehouse.')
    .option('--console', 'instead keep the orders flowing in a throwaway warehouse, and serve the console on it')
    .option('--port <number>', "the console's port; 0 takes a free one", port, DEFAULT_PORT)
    .action(async (_, command: Command) => (await import('./demo.ts')).demoCommand(command.optsWithGlobals()));
  return lochan;
}
