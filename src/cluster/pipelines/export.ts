// A pipeline as open-source Flink CDC 3.5 takes it. That knows no variables or secrets, and refuses keys that it lacks.
import { stringify } from 'yaml';
import { mysqlOptions } from '../../connectors/mysql/options.ts';
import type { Work } from '../../engine/work.ts';
import { labelOf } from '../../ingest/sync.ts';
import { Block, type References } from '../../ingest/yaml/block.ts';
import { readYaml, type Setting } from '../../ingest/yaml/document.ts';
import type { Pipeline } from '../../ingest/yaml/pipeline.ts';
import { machineCredentials } from '../../storage/machine-credentials.ts';
import type { Json } from '../../types/json.ts';
import { type Options, withoutOptions } from '../../types/options.ts';
import { lacking, requireFollowable, requireKnownRules } from './export-limits.ts';
import { exportedRule } from './export-transform.ts';
import { flinkSourceOptions, mysqlOptionsOf, survey } from './source.ts';
import { firstStanding, standingAt, targetsOf, uncopied } from './standing.ts';
import { sinkCatalogOptions } from './statement-set.ts';

const picked = (options: Options, keys: RegExp): Options =>
  Object.fromEntries(Object.entries(options).filter(([key]) => keys.test(key)));

/** `yaml` is the text of `pipeline`. The result holds the values of its secrets. */
export async function flinkPipeline(
  work: Work,
  pipeline: Pipeline,
  { yaml, ...references }: References & { readonly yaml: string },
  position: Json | undefined,
): Promise<string> {
  const options = mysqlOptionsOf(pipeline);
  const server = await survey(work, pipeline);
  const first = position === undefined ? await firstStanding(work, pipeline, server.tables, options) : undefined;
  const standing = first?.standing ?? standingAt(pipeline, position!);
  const targets = await targetsOf(work, pipeline, standing, options, first?.drafts);
  for (const target of targets) requireFollowable(target);
  const strayTable = uncopied(server.tables, standing);
  if (strayTable) throw lacking(`passing over ${labelOf(strayTable)}, which matches but has not been copied,`);

  const root = await Block.read(readYaml(yaml), references, { raw: /^/ });
  const read = (setting: Setting | undefined, raw?: RegExp): Promise<Block> =>
    Block.read(setting ?? readYaml(''), references, raw && { raw });
  const rules = (key: string): Promise<Block[]> =>
    Promise.all((root.setting(key)?.blocks() ?? []).map((rule) => read(rule)));
  const source = await read(root.setting('source'));
  const sink = await read(root.setting('sink'), /clude\.schema\.changes$/);
  const settings = await read(root.setting('pipeline'), /^flink-conf$/);
  const [routes, transforms] = [await rules('route'), await rules('transform')];
  requireKnownRules(routes, transforms, settings, targets);

  const catalog = { metastore: 'filesystem', ...(await sinkCatalogOptions(pipeline, undefined, references.secrets)) };
  if (catalog.metastore === 'dlf') throw lacking('the legacy DLF metastore');
  const changes = ['include', 'exclude'].flatMap((side) => {
    const tags = sink
      .setting(`${side}.schema.changes`)
      ?.texts()
      .map(({ text }) => text);
    return tags ? [[`${side}.schema.changes`, tags]] : [];
  });
  const properties = Object.entries(withoutOptions(catalog, ['type', machineCredentials.key]));
  const { tinyint1AsBoolean, onlineSchemaChanges } = mysqlOptions;
  const fields = targets.flatMap(({ shards }) => shards.flatMap((shard) => shard.source.fields));
  const mayBeNull = (column: string): boolean => fields.some(({ name, type }) => name === column && type.nullable);
  const document = {
    source: {
      type: 'mysql',
      ...picked(source.options, /^(tables|server-id|metadata\.list|include-comments|scan\.binlog\.newly)/),
      [tinyint1AsBoolean.key]: String(tinyint1AsBoolean.read(options)),
      [onlineSchemaChanges.key]: String(onlineSchemaChanges.read(options)),
      ...(!standing.place && picked(options, /^scan\.newly/)),
      ...flinkSourceOptions(options, server.timeZone, standing.place),
    },
    sink: {
      type: 'paimon',
      ...Object.fromEntries(properties.map(([key, value]) => [`catalog.properties.${key}`, value])),
      ...picked(sink.options, /^(table\.properties\.|partition\.key$)/),
      ...Object.fromEntries(changes),
    },
    ...(routes.length > 0 && { route: routes.map((rule) => rule.options) }),
    ...(transforms.length > 0 && { transform: transforms.map(({ options }) => exportedRule(options, mayBeNull)) }),
    pipeline: {
      name: pipeline.name,
      ...picked(
        settings.options,
        /^(parallelism|operator\.uid\.prefix|schema[.-]operator\..*|execution\.runtime-mode)$/,
      ),
      'schema.change.behavior': targets[0]?.shards[0]?.destination.policy.behavior,
      'local-time-zone': pipeline.expressions.timeZone,
    },
  };
  return stringify(document, { lineWidth: 0, version: '1.1' });
}
