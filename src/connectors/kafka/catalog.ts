// A cluster's topics as a read-only catalog. Each is a table with the columns that its newest messages show.
import type { ObjectId } from '../../catalog/catalog.ts';
import { catalogOptions } from '../../catalog/options.ts';
import type { Work } from '../../engine/work.ts';
import { physical, type TableDefinition } from '../../table/schema/definition.ts';
import { invalid } from '../../types/errors.ts';
import { type Options, withoutOptions } from '../../types/options.ts';
import type { CapturedTable, CaptureSource } from '../capture.ts';
import { debeziumJson } from '../json/debezium.ts';
import type { CatalogHost } from '../registry.ts';
import { SourceCatalog } from '../source-catalog.ts';
import { captureTopics } from './capture/capture.ts';
import type { Dialect } from './capture/dialects.ts';
import { evolved } from './capture/evolve.ts';
import { type CaptureSettings, captureSettings, TOPICS_DATABASE } from './capture/settings.ts';
import { Survey } from './capture/survey.ts';
import { Cluster } from './client/cluster.ts';
import { fromEarliest, isTopicName, messageOptions, topicOptions } from './options.ts';
import { logEnds, logStarts } from './read/bounds.ts';
import { Follower, queryHost } from './read/follower.ts';

const { type, defaultDatabase } = catalogOptions;
/** From the end of each partition. */
const SAMPLED_RECORDS = 1000;

export class KafkaCatalog extends SourceCatalog {
  readonly type = 'kafka';
  readonly defaultDatabase = defaultDatabase.isSet(this.options) ? defaultDatabase.read(this.options) : TOPICS_DATABASE;
  readonly sourceOptions = withoutOptions(this.options, [type.key, defaultDatabase.key]);

  constructor(
    private readonly host: CatalogHost,
    ...given: ConstructorParameters<typeof SourceCatalog>
  ) {
    super(...given);
  }

  async check(): Promise<void> {
    await this.tables(this.defaultDatabase);
  }

  async databases(): Promise<string[]> {
    return [this.defaultDatabase];
  }

  async tables(database: string): Promise<string[]> {
    if (database !== this.defaultDatabase) return [];
    const topics = await this.connected((cluster) => cluster.retrying(() => cluster.topics(undefined)));
    return topics.flatMap(({ name, internal }) => (internal ? [] : name));
  }

  async capture(hint: Options): Promise<CaptureSource> {
    return captureTopics(await this.settings(hint), this.host.environment);
  }

  protected async describe({ database, name }: ObjectId): Promise<TableDefinition | undefined> {
    if (database !== this.defaultDatabase || !isTopicName(name)) return undefined;
    return this.connected(async (cluster, work, settings) => {
      const follower = await this.nearTheEnd(cluster, work, name);
      if (!follower) return undefined;
      const { dialect, wrapped } = asSqlReadsIt(settings.dialect);
      let table: CapturedTable | undefined;
      for (let ended = false; !ended; ) {
        await follower.wait(work.signal);
        const haul = await follower.read();
        ended = haul.ended;
        if (haul.records.count === 0) continue;
        const survey = await Survey.of(work, haul, { ...settings, dialect }, []);
        for (const sighting of await survey.sightings()) table = evolved(table, sighting);
      }
      if (!table?.fields.length)
        throw invalid(
          `the Kafka topic ${name} has no message to take its columns from; send one first, or declare the columns with CREATE TEMPORARY TABLE`,
        );
      const options = {
        connector: 'kafka',
        [topicOptions.topics.key]: name,
        ...(!messageOptions.valueFormat.isSet(this.options) && { format: dialect.format.name }),
        ...(wrapped() && { 'debezium-json.schema-include': 'true' }),
        ...fromEarliest(this.sourceOptions),
      };
      return { columns: table.fields.map(physical), primaryKey: table.primaryKey, partitionKeys: [], options };
    });
  }

  private async nearTheEnd(cluster: Cluster, work: Work, topic: string): Promise<Follower | undefined> {
    const position = await cluster.retrying(async () => {
      const [found] = await cluster.topics([topic]);
      if (!found) return undefined;
      const partitions = found.leaders.map((_, partition) => ({ topic, partition }));
      const [starts, ends] = [await logStarts(cluster, partitions), await logEnds(cluster, partitions)];
      return [{ topic, id: found.id, offsets: ends.map((end, i) => Math.max(starts[i]!, end - SAMPLED_RECORDS)) }];
    });
    const { options, environment } = cluster;
    const topics = { names: [topic], matches: () => true };
    return (
      position && Follower.open({ options, environment, topics, keys: true, headers: false }, queryHost(work), position)
    );
  }

  private async settings(hint: Options): Promise<CaptureSettings> {
    const options = await this.resolve({ ...this.sourceOptions, ...hint });
    const topics = { names: undefined, matches: () => true };
    return { ...captureSettings(options, 'the Kafka catalog', 'json', {}), topics, database: this.defaultDatabase };
  }

  private async connected<T>(
    task: (cluster: Cluster, work: Work, settings: CaptureSettings) => Promise<T>,
  ): Promise<T> {
    const settings = await this.settings({});
    const { engine, environment } = this.host;
    return engine.withWork(async (work) =>
      task(await Cluster.open(work, settings.options, environment), work, settings),
    );
  }
}

/** The format `debezium-json` takes dates and decimals as they are spelt, so those keep the types of their JSON. */
function asSqlReadsIt(dialect: Dialect): { dialect: Dialect; wrapped(): boolean } {
  let wrapped = false;
  const declaration: Dialect['declaration'] = (schema) => {
    wrapped ||= Boolean(schema);
    return new Map([...dialect.declaration(schema)].filter(([, { respell }]) => !respell));
  };
  return { dialect: dialect.format === debeziumJson ? { ...dialect, declaration } : dialect, wrapped: () => wrapped };
}
