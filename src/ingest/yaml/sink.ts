import type { Catalog } from '../../catalog/catalog.ts';
import { type Catalogs, type JobHome, LAKE } from '../../catalog/catalogs.ts';
import { catalogOptions } from '../../catalog/options.ts';
import type { TableId } from '../../connectors/capture.ts';
import { rethrowAt } from '../../sql/bind/resolve-names.ts';
import { commitOptions } from '../../table/commit/commit.ts';
import { checkOptions } from '../../table/options/known.ts';
import { requireSupport } from '../../table/options/support.ts';
import { requireStorable } from '../../table/schema/validate.ts';
import { invalid } from '../../types/errors.ts';
import { type Option, type Options, optionTypes } from '../../types/options.ts';
import { type ChangeKind, changesTagged } from '../schema/policy.ts';
import { labelOf, type Sync } from '../sync.ts';
import { tableMatcher } from '../table-pattern.ts';
import { Block, type References } from './block.ts';
import { at, type Setting } from './document.ts';
import { sinkOptions } from './options.ts';
import { tableIdOf } from './route.ts';
import { typeOf } from './source.ts';

export interface PipelineSink extends Pick<Sync, 'checksExisting' | 'commitUser' | 'writeOptions'> {
  readonly catalog: Catalog;
  readonly jobHome: JobHome;
  readonly tableOptions: Options;
  /** By `database.table`. */
  readonly partitionKeys: ReadonlyMap<string, readonly string[]>;
  crossesPartitions(table: TableId): boolean;
  readonly included: readonly ChangeKind[] | undefined;
  readonly excluded: readonly ChangeKind[] | undefined;
}

const OTHER_SINKS = [
  'doris',
  'starrocks',
  'kafka',
  'iceberg',
  'hudi',
  'fluss',
  'elasticsearch',
  'hologres',
  'maxcompute',
  'oceanbase',
  'print',
  'values',
];

export async function readSink(setting: Setting, references: References, catalogs: Catalogs): Promise<PipelineSink> {
  const block = await Block.read(setting, references, {
    raw: /^(in|ex)clude\.schema\.changes$/,
    stored: /^(table|catalog)\.properties\./,
  });
  if (block.get(sinkOptions.type) === undefined) block.check(sinkOptions);
  block.require(sinkOptions.type, (given) => typeOf('sink', given, ['paimon'], OTHER_SINKS));
  block.check(sinkOptions);
  const tableOptions = block.under(sinkOptions.table);
  block.locating(() => {
    checkOptions(tableOptions);
    requireStorable(tableOptions);
    requireSupport({ name: 'of the pipeline', options: tableOptions }, 'write');
  }, 'table.properties.');
  const items = <T>(option: Option<string | undefined>, read: (item: string) => T): T[] =>
    at(block.placeOf(option.key), () =>
      (block.get(option) ?? '')
        .split(';')
        .filter((item) => item.trim())
        .map(read),
    );
  const partitionKeys = new Map(items(sinkOptions.partitionKeys, partitioning));
  const crossing = items(sinkOptions.crossPartition, tableMatcher);
  const changes = ({ key }: Option<unknown>): ChangeKind[] | undefined =>
    block
      .setting(key)
      ?.texts()
      .flatMap((tag) => at(tag.at, () => changesTagged(tag.text)));
  const prefix = block.get(sinkOptions.commitUserPrefix);
  return {
    ...(await openCatalog(block, catalogs)),
    tableOptions,
    partitionKeys,
    crossesPartitions: (table) => crossing.some((matches) => matches(table)),
    included: changes(sinkOptions.included),
    excluded: changes(sinkOptions.excluded),
    checksExisting: block.get(sinkOptions.checksExisting),
    commitUser: block.get(sinkOptions.commitUser),
    writeOptions: prefix === undefined ? {} : { [commitOptions.userPrefix.key]: prefix },
  };
}

function partitioning(item: string): [table: string, columns: string[]] {
  const [table, columns, ...more] = item.split(':');
  if (!columns?.trim() || more.length > 0) throw invalid(`'${item}' must have the form database.table:column,column`);
  return [labelOf(tableIdOf(table!)), optionTypes.names.parse(columns)];
}

async function openCatalog(block: Block, catalogs: Catalogs): Promise<Pick<PipelineSink, 'catalog' | 'jobHome'>> {
  const saved = await catalogs
    .definition(block.get(sinkOptions.savedCatalog) ?? LAKE)
    .catch((error) => rethrowAt(error, block.placeOf(sinkOptions.savedCatalog.key)));
  const given = block.under(sinkOptions.catalog);
  // To a REST catalog, `warehouse` is a name, which the connection's folder cannot stand in for.
  const isApart = given.metastore === 'rest' && saved.options.metastore !== 'rest';
  const options = { ...(isApart ? { type: 'paimon' } : saved.options), ...given };
  try {
    if (catalogOptions.type.read(options) !== 'paimon')
      throw invalid('the sink of a pipeline must be a Paimon catalog; name one, or give the sink a warehouse');
    const catalog = await catalogs.openChecked(options);
    return { catalog, jobHome: catalogs.jobHome(catalog) };
  } catch (error) {
    return block.locating(() => {
      throw error;
    }, 'catalog.properties.');
  }
}
