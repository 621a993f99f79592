import { compressionOptions } from '../../files/compression.ts';
import { FORMATS } from '../../files/formats.ts';
import { variantOptions } from '../../files/parquet/variant/options.ts';
import { partitionNameOptions } from '../../format/partition-path.ts';
import { statsOptions } from '../../format/stats.ts';
import { diskAnnBuildOptions, graphSearchOptions, hnswBuildOptions } from '../../format/vector-index/graph/options.ts';
import { ivfOptions, vectorBuildOptions } from '../../format/vector-index/options.ts';
import type { OptionSection } from '../../types/options.ts';
import { blobOptions } from '../blob/options.ts';
import { dynamicBucketOptions } from '../buckets/options.ts';
import { chainOptions } from '../chain/options.ts';
import { changeOptions, dimensionOptions } from '../changes/options.ts';
import { clusteringOptions } from '../clustering/options.ts';
import { commitOptions } from '../commit/commit.ts';
import { manifestOptions } from '../commit/metadata-files.ts';
import { changelogOptions, compactionOptions, deletionVectorOptions } from '../compact/options.ts';
import { fileIndexOptions } from '../file-index/options.ts';
import { autoTagOptions } from '../history/auto-tags.ts';
import { consumerOptions } from '../history/consumers.ts';
import { expiryOptions } from '../history/expire.ts';
import { partitionExpiryOptions } from '../history/partition-expiry.ts';
import { partitionTimeOptions } from '../history/partition-time.ts';
import { startOptions } from '../history/start-options.ts';
import { tagPeriodOptions } from '../history/tag-periods.ts';
import { tagOptions } from '../history/tags.ts';
import { pathOptions } from '../log/paths.ts';
import { mergeOptions } from '../merge/options.ts';
import { scanOptions } from '../scan/options.ts';
import { definitionOptions } from '../schema/options.ts';
import { vectorColumnOptions } from '../schema/vectors.ts';
import { searchOptions } from '../search/options.ts';
import { bucketOptions } from '../table.ts';
import { trackingOptions } from '../tracking/options.ts';
import { formatOptions } from '../write/formats.ts';
import { writeOptions } from '../write/options.ts';

/** The table options that Lochan implements. */
export const declaredOptions: readonly OptionSection[] = [
  // The reference lists the groups in this order, each under its heading.
  ['Definition', definitionOptions],
  ['Buckets', { ...bucketOptions, ...dynamicBucketOptions }],
  ['Merge engines', mergeOptions],
  ['Writing', writeOptions],
  ['Compaction', compactionOptions],
  ['Changelog', changelogOptions],
  ['Deletion vectors', deletionVectorOptions],
  ['Reading', scanOptions],
  ['File formats', { ...formatOptions, ...compressionOptions }],
  ...FORMATS.map(({ options = {} }): OptionSection => ['File formats', options]),
  ['File indexes', fileIndexOptions],
  ['Vector search', { ...vectorColumnOptions, ...searchOptions, ...vectorBuildOptions, ...ivfOptions }],
  ['Searching graph indexes', graphSearchOptions],
  ['Building DiskANN', diskAnnBuildOptions],
  ['Building HNSW', hnswBuildOptions],
  ['Clustering', clusteringOptions],
  ['Row tracking', trackingOptions],
  ['Variants', variantOptions],
  ['Blobs', blobOptions],
  ['Partition names', partitionNameOptions],
  ['File names', pathOptions],
  ['Statistics', statsOptions],
  ['Commits', commitOptions],
  ['Manifests', manifestOptions],
  ['Snapshot expiry', expiryOptions],
  ['Partition expiry', { ...partitionExpiryOptions, ...partitionTimeOptions }],
  ['Tags', { ...tagOptions, ...autoTagOptions, ...tagPeriodOptions }],
  ['Chain tables', chainOptions],
  ['Where a read starts', startOptions],
  ['Streams and incremental reads', changeOptions],
  ['Lookup joins', dimensionOptions],
  ['Consumers', consumerOptions],
];
