import type { Catalogs } from '../../catalog/catalogs.ts';
import type { CaptureSource, TableId } from '../../connectors/capture.ts';
import type { ConnectorContext } from '../../connectors/connector.ts';
import { SourceCatalog } from '../../connectors/source-catalog.ts';
import { rethrowAt } from '../../sql/bind/resolve-names.ts';
import { invalid, unsupported } from '../../types/errors.ts';
import { type Options, withoutOptions } from '../../types/options.ts';
import { didYouMean } from '../../types/suggest.ts';
import { tableMatcher } from '../table-pattern.ts';
import { Block, type References } from './block.ts';
import { at, type Setting } from './document.ts';
import { sourceOptions } from './options.ts';

export interface PipelineSource {
  readonly type: keyof typeof SOURCES;
  /** The connector's own, with the values of secrets. */
  readonly options: Options;
  readonly capture: CaptureSource;
  includes(table: TableId): boolean;
  readonly sendsSchemaChanges: boolean;
}

type SourceReferences = References & { readonly catalogs: Catalogs };

type Opener = (options: Options, context: ConnectorContext) => CaptureSource;

/** Each is loaded on first use. It checks the block, so that a mistake gets its line. */
const SOURCES = {
  async mysql(block: Block): Promise<Opener> {
    const { mysqlOptionProblem, mysqlOptions } = await import('../../connectors/mysql/options.ts');
    for (const [key, value] of Object.entries(block.options)) {
      at(block.placeOf(key), () => {
        const problem = mysqlOptionProblem(key, value, sourceOptions);
        if (problem) throw problem;
      });
    }
    for (const option of Object.values(mysqlOptions)) block.get<unknown>(option);

    return (await import('../../connectors/mysql/capture/source.ts')).mysqlCapture;
  },
  async kafka(): Promise<Opener> {
    return (await import('../../connectors/kafka/capture/capture.ts')).kafkaCapture;
  },
};

const OTHER_SOURCES = ['postgres', 'oracle', 'sqlserver', 'mongodb', 'db2', 'oceanbase', 'sls', 'fluss', 'values'];

/** The one of `implemented` that the block's type names. */
export function typeOf<const Type extends string>(
  role: string,
  given: string,
  implemented: readonly Type[],
  others: readonly string[],
): Type {
  const type = implemented.find((each) => each === given.toLowerCase());
  if (type) return type;
  if (others.includes(given.toLowerCase()))
    throw unsupported(`a ${role} of the type '${given}'`, { remedy: `use ${implemented.join(' or ')}` });
  throw invalid(
    `unknown ${role} type '${given}'${didYouMean(given, implemented) || `; use ${implemented.join(' or ')}`}`,
  );
}

export async function readSource(
  setting: Setting,
  references: SourceReferences,
  context: ConnectorContext,
): Promise<PipelineSource> {
  const block = await Block.read(setting, references);
  const type = block.require(sourceOptions.type, (given) => typeOf('source', given, ['mysql', 'kafka'], OTHER_SOURCES));
  const open = await SOURCES[type](block);
  const [wanted, unwanted] = [sourceOptions.tables, sourceOptions.excluded].map((option) =>
    block.get(option) || (type === 'mysql' && option === sourceOptions.tables)
      ? block.require(option, tableMatcher)
      : undefined,
  );
  const given = withoutOptions(
    block.options,
    Object.values(sourceOptions).map(({ key }) => key),
  );
  const saved = await savedOptions(block, type, references).catch((error) =>
    rethrowAt(error, block.placeOf(sourceOptions.savedCatalog.key)),
  );
  const options = { ...saved, ...given };
  return {
    type,
    options,
    capture: block.locating(() => open(options, context)),
    includes: (table) => (wanted?.(table) ?? true) && !unwanted?.(table),
    sendsSchemaChanges: block.get(sourceOptions.schemaChanges),
  };
}

async function savedOptions(block: Block, type: string, { catalogs, secrets }: SourceReferences): Promise<Options> {
  const name = block.get(sourceOptions.savedCatalog);
  if (name === undefined) return {};
  const catalog = await catalogs.get(name);
  if (catalog instanceof SourceCatalog && catalog.type === type) return secrets.resolve(catalog.sourceOptions);
  throw invalid(`a '${type}' source needs a catalog of that type, but '${name}' has the type '${catalog.type}'`);
}
