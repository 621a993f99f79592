// A pipeline in Flink CDC's YAML, read into what a job needs. Reading connects to nothing and writes nothing.

import type { Catalogs } from '../../catalog/catalogs.ts';
import type { TableId } from '../../connectors/capture.ts';
import type { ConnectorContext } from '../../connectors/connector.ts';
import { withoutEffect } from '../../connectors/known-options.ts';
import type { JobDefinition } from '../../jobs/flow.ts';
import { jobFolder } from '../../jobs/folder.ts';
import { misspeltName } from '../../table/options/known.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import type { Options } from '../../types/options.ts';
import { didYouMean } from '../../types/suggest.ts';
import { checkTimeZone } from '../../types/time-zone.ts';
import { schemaPolicy } from '../schema/policy.ts';
import { type Destination, keyOf, labelOf, type Sync } from '../sync.ts';
import { metadataIn } from '../transform/transform.ts';
import { Block, type References } from './block.ts';
import { at, readYaml, type Setting } from './document.ts';
import { pipelineOptions } from './options.ts';
import { readRoute } from './route.ts';
import { readSink } from './sink.ts';
import { type PipelineSource, readSource } from './source.ts';
import { readTransformRule } from './transform-rule.ts';

export interface Pipeline extends Sync, Pick<JobDefinition, 'folder' | 'store' | 'intervalMillis'> {
  readonly origin: Pick<PipelineSource, 'type' | 'options'>;
  /** It asks to end once it has caught up. */
  readonly once: boolean;
  /** They take effect only on a cluster. */
  readonly flinkSettings: Options;
}

export interface PipelineContext extends References {
  /** The name of a pipeline that states none. */
  readonly defaultName: string;
  readonly catalogs: Catalogs;
  readonly connectors: ConnectorContext;
  readonly expressions: Pick<Sync['expressions'], 'functions' | 'database'>;
}

type Numbered<Rule> = Rule & { readonly title: string };

const SECTIONS = withoutEffect('source', 'sink', 'route', 'transform', 'pipeline');
/** Flink's own settings, which only tune its runtime. */
const OF_FLINK =
  /^(flink-conf$|(classloader|env|execution|heartbeat|high-availability|jobmanager|metrics|parallelism|pipeline|restart-strategy|state|table|taskmanager)\.)/;
const REFUSED: Readonly<Record<string, string>> = {
  'user-defined-function':
    "a function in Java or Python ('user-defined-function'; a transform can call those of CREATE FUNCTION)",
  model: "an AI model in a pipeline ('model')",
  'dirty-data.collector': "passing over bad rows ('dirty-data.collector')",
  'execution.savepoint.path': "starting from a savepoint of Flink ('execution.savepoint.path')",
};

export async function readPipeline(text: string, context: PipelineContext): Promise<Pipeline> {
  const root = await Block.read(readYaml(text), context, { raw: /^/ });
  root.check(SECTIONS);
  const section = (key: string): Setting => {
    const setting = root.setting(key);
    if (!setting) throw invalid(`a pipeline needs a '${key}' block`, { position: root.placeOf(key) });
    return setting;
  };
  const rules = async <T>(
    key: string,
    read: (rule: Setting, references: References) => Promise<T>,
  ): Promise<Numbered<T>[]> => {
    const results: Numbered<T>[] = [];
    for (const rule of root.setting(key)?.blocks() ?? [])
      results.push({ ...(await read(rule, context)), title: `the ${key} at line ${rule.at.line}` });
    return results;
  };
  const settings = await readSettings(root.setting('pipeline') ?? readYaml(''), context);
  const timeZone = timeZoneOf(settings, context.connectors);
  const source = await readSource(section('source'), context, { ...context.connectors, timeZone });
  const sink = await readSink(section('sink'), context, context.catalogs);
  const routes = await rules('route', readRoute);
  const transforms = await rules('transform', readTransformRule);

  const behavior = source.sendsSchemaChanges ? settings.get(pipelineOptions.behavior) : 'IGNORE';
  const policy = schemaPolicy(behavior, sink.included, sink.excluded);
  const routeLimit = settings.get(pipelineOptions.routeMode) === 'FIRST_MATCH' ? 1 : routes.length;
  const destinations = (table: TableId): Destination[] => {
    const rule = transforms.find(({ matches }) => matches(table));
    const routed = routes.flatMap((route) => route.sinkOf(table) ?? []).slice(0, routeLimit);
    const targets = routed.length > 0 ? routed : [{ database: table.database, name: table.name }];
    return [...new Map(targets.map((target) => [keyOf(target), target])).values()].map((target) => ({
      table: target,
      transform: rule && { ...rule.transform, statedZone: settings.options[pipelineOptions.timeZone.key] },
      policy,
      partitionKeys: sink.partitionKeys.get(labelOf(target)) ?? rule?.partitionKeys ?? [],
      sharedOptions: sink.tableOptions,
      options: rule?.options ?? {},
      crossPartition: sink.crossesPartitions(target),
    }));
  };
  const name = settings.get(pipelineOptions.name) ?? context.defaultName;
  return {
    name,
    folder: jobFolder(sink.jobHome.warehouse, name),
    store: sink.jobHome.store,
    // A server may be replaced and options tuned. What must stay the same for each table is in the position.
    fingerprint: `pipeline from ${source.type}`,
    intervalMillis: settings.get(pipelineOptions.interval),
    once: settings.get(pipelineOptions.mode) === 'BATCH',
    flinkSettings: flinkSettingsOf(settings),
    origin: { type: source.type, options: source.options },
    source: source.capture,
    metadata: metadataIn(
      source.capture,
      transforms.map(({ transform }) => transform),
    ),
    includes: source.includes,
    destinations,
    unusedRules(tables) {
      const used = new Set(tables.map((table) => transforms.find(({ matches }) => matches(table))));
      const idle = [
        ...transforms.filter((rule) => !used.has(rule)),
        ...routes.filter(({ sinkOf }) => !tables.some(sinkOf)),
      ];
      const sinks = new Set(tables.flatMap(destinations).map(({ table }) => labelOf(table)));
      const strays = [...sink.partitionKeys.keys()].filter((label) => !sinks.has(label));
      return [
        ...idle.map(({ title }) => `${title} matches no table so far, or only those that an earlier rule takes`),
        ...strays.map((label) => `'partition.key' names ${label}, which is no sink so far${didYouMean(label, sinks)}`),
      ];
    },
    catalog: async () => sink.catalog,
    checksExisting: sink.checksExisting,
    commitUser: sink.commitUser,
    writeOptions: sink.writeOptions,
    expressions: { ...context.expressions, timeZone },
    environment: context.connectors.environment,
    howToReload: (table) => `run the job with --reload ${labelOf(table)}`,
  };
}

async function readSettings(setting: Setting, references: References): Promise<Block> {
  const block = await Block.read(setting, references, {
    raw: /^(flink-conf|user-defined-function|model|dirty-data\.collector)$/,
  });
  for (const [key, feature] of Object.entries(REFUSED)) {
    if (block.setting(key)) throw unsupported(feature, { position: block.placeOf(key) });
  }
  block.check(pipelineOptions, (key, declared) => OF_FLINK.test(key) && !misspeltName(key, declared));
  return block;
}

function flinkSettingsOf({ options }: Block): Options {
  const stated = Object.entries(options).filter(([key]) => OF_FLINK.test(key));
  return { ...(options.parallelism && { 'parallelism.default': options.parallelism }), ...Object.fromEntries(stated) };
}

function timeZoneOf(settings: Block, context: ConnectorContext): string {
  const option = pipelineOptions.timeZone;
  const zone = settings.get(option);
  if (zone === option.default) return context.timeZone;
  at(settings.placeOf(option.key), () => checkTimeZone(zone));
  return zone;
}
