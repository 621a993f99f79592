import type { Command } from 'commander';
import { dlfOptions } from '../../src/catalog/dlf/options.ts';
import { catalogOptions } from '../../src/catalog/options.ts';
import { dlfAuthOptions, restNetworkOptions, restOptions } from '../../src/catalog/rest/options.ts';
import { program } from '../../src/cli/program.ts';
import { csvOptions } from '../../src/connectors/filesystem/csv-format.ts';
import { filesystemOptions } from '../../src/connectors/filesystem/options.ts';
import { parquetFormatOptions } from '../../src/connectors/filesystem/parquet-format.ts';
import { JSON_FORMATS } from '../../src/connectors/json/formats.ts';
import { allConnectors } from '../../src/connectors/registry.ts';
import * as yaml from '../../src/ingest/yaml/options.ts';
import { BLOB_FUNCTIONS } from '../../src/session/blob-functions.ts';
import { PROCEDURES } from '../../src/session/procedures/call.ts';
import type { Procedure } from '../../src/session/procedures/procedure.ts';
import { declaredSettings } from '../../src/session/settings.ts';
import { syncOptions } from '../../src/session/sync-rule.ts';
import { FUNCTION_GROUPS } from '../../src/sql/functions/registry.ts';
import { machineCredentials } from '../../src/storage/machine-credentials.ts';
import { hdfsOptions } from '../../src/storage/remote/hdfs/options.ts';
import { ossOptions } from '../../src/storage/remote/oss/options.ts';
import { s3Options } from '../../src/storage/remote/s3/options.ts';
import { acceptedOptions } from '../../src/table/options/accepted.ts';
import { declaredOptions } from '../../src/table/options/declared.ts';
import { unsupportedOptions } from '../../src/table/options/support.ts';
import type { Option, OptionSection } from '../../src/types/options.ts';
import { markdownTable } from '../markdown.ts';

type Section = readonly [heading: string, body: string];

const connectors = await allConnectors();

/** The text of each page, by its path in the repository. */
export function referencePages(): Record<string, string> {
  return {
    'docs/reference/table-options.md': page(
      'Table options',
      'Set them in `WITH (…)`, with `ALTER TABLE … SET`, or for one statement in an `OPTIONS` hint.',
      [...optionSections(declaredOptions), ...otherOptionSections()],
    ),
    'docs/reference/connector-options.md': page(
      'Connector options',
      "The options of temporary tables, by their `'connector'` and `'format'`.",
      optionSections([
        ['filesystem', filesystemOptions],
        ['Format csv', csvOptions],
        ...JSON_FORMATS.map(({ name, options }): OptionSection => [`Format ${name}`, options]),
        ['Format parquet', parquetFormatOptions],
        ...connectors.flatMap(({ reference = [] }) => reference),
      ]),
    ),
    'docs/reference/pipeline-options.md': page(
      'Pipeline options',
      "The keys of a [pipeline's](../pipelines.md) YAML, by block. A source also takes the options of its connector.",
      optionSections([
        ['source', yaml.sourceOptions],
        ['sink', yaml.sinkOptions],
        ['route', yaml.routeOptions],
        ['transform', yaml.transformOptions],
        ['pipeline', yaml.pipelineOptions],
        ['CTAS and CDAS', syncOptions],
      ]),
    ),
    'docs/reference/settings.md': page(
      'Settings and catalog options',
      'What `SET` and `CREATE CATALOG` take.',
      optionSections([
        ['Settings', declaredSettings],
        ['Catalog options', catalogOptions],
        ['REST catalog options', { ...restOptions, ...restNetworkOptions }],
        ['DLF authentication of a REST catalog', dlfAuthOptions],
        ['Legacy DLF catalog options', dlfOptions],
      ]),
    ),
    'docs/reference/storage-options.md': page(
      'Storage options',
      'What a catalog takes to reach [remote storage](../storage.md). For `s3.` it may say `s3a.` or `fs.s3a.`.',
      optionSections([
        [
          'S3',
          Object.fromEntries(Object.entries(s3Options).map(([name, option]) => [name, withoutHadoopNames(option)])),
        ],
        ['OSS', ossOptions],
        ['HDFS', hdfsOptions],
        ['All stores and metastores', { machineCredentials }],
      ]),
    ),
    'docs/reference/functions.md': page(
      'Functions and operators',
      'A function that is not listed here is refused by name.',
      Object.entries({ ...FUNCTION_GROUPS, Blobs: BLOB_FUNCTIONS }).map(([heading, functions]) => [
        heading,
        markdownTable(
          ['Syntax', 'Meaning'],
          functions.map(({ syntax, description }) => [code(syntax), description]),
        ),
      ]),
    ),
    'docs/reference/procedures.md': page(
      'Procedures',
      'Call them as `CALL sys.name(value, …)` or `CALL sys.name(argument => value, …)`.',
      PROCEDURES.map(procedureSection),
    ),
    'docs/reference/commands.md': page('Commands', 'What `--help` prints.', commandSections(program(), 'lochan')),
  };
}

function withoutHadoopNames(option: Option<unknown>): Option<unknown> {
  return { ...option, aliases: option.aliases?.filter((alias) => alias.startsWith('s3.')) ?? [] };
}

const code = (text: string): string => (text.includes('`') ? `\`\` ${text} \`\`` : `\`${text}\``);

function page(title: string, introduction: string, sections: readonly Section[]): string {
  const head = `<!-- Generated by \`npm run docs\` from the declarations in src/. -->\n\n# ${title}\n\n${introduction}\n`;
  return [head, ...sections.map(([heading, body]) => `## ${heading}\n\n${body}`)].join('\n');
}

function optionSections(groups: readonly OptionSection[]): Section[] {
  return [...new Set(groups.map(([heading]) => heading))].map((heading) => {
    const options = groups.flatMap((group) => (group[0] === heading ? Object.values(group[1]) : []));
    return [heading, markdownTable(['Option', 'Default', 'Value', 'Meaning'], options.map(optionRow))];
  });
}

function otherOptionSections(): Section[] {
  const accepted = acceptedOptions.map(({ reason, options }) => [
    options
      .map(([key]) => code(key))
      .sort()
      .join(', '),
    reason,
  ]);
  const refused = unsupportedOptions.map(({ keys, feature, operations, off = [] }) => [
    keys.map(code).join(', '),
    feature,
    operations.join(', '),
    off.map(code).join(', '),
  ]);
  return [
    ['Accepted without effect', markdownTable(['Options', 'Why no answer changes'], accepted)],
    ['Not implemented', markdownTable(['Options', 'Feature', 'Refused operations', 'Allowed values'], refused)],
  ];
}

function optionRow(option: Option<unknown>): string[] {
  const aliases = option.aliases?.length ? ` Also called ${option.aliases.map(code).join(' or ')}.` : '';
  const fixed = option.immutable ? ' It cannot change once the table holds data.' : '';
  const shownDefault = option.default === undefined ? '' : code(JSON.stringify(option.default).slice(1, -1) || "''");
  return [code(option.key), shownDefault, option.type.expected, option.description + aliases + fixed];
}

function procedureSection({ name, description, parameters }: Procedure): Section {
  const rows = Object.entries(parameters).map(([key, parameter]) => [
    code(key),
    `${parameter.type.sqlType}, ${parameter.presence}`,
    parameter.description,
  ]);
  return [name, `${description}\n\n${markdownTable(['Argument', 'Type', 'Meaning'], rows)}`];
}

function commandSections(command: Command, name: string): Section[] {
  const help = command.configureHelp({ helpWidth: 120 }).helpInformation();
  return [
    [name, `\`\`\`text\n${help}\`\`\`\n`],
    ...command.commands.flatMap((child) => commandSections(child, `${name} ${child.name()}`)),
  ];
}
