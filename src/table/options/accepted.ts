import { type OptionType, optionTypes } from '../../types/options.ts';

const { boolean, choice, duration, size, text } = optionTypes;
const integer = optionTypes.integer();
const number: OptionType<number> = {
  expected: 'a number',
  parse: (value) => (value.trim() !== '' && Number.isFinite(Number(value)) ? Number(value) : undefined),
};

export interface AcceptedGroup {
  /** Why these options change no result here. */
  readonly reason: string;
  /** A part in angle brackets stands for any text. */
  readonly options: readonly (readonly [key: string, type: OptionType<unknown>])[];
}

function group(reason: string, ...lists: (readonly [OptionType<unknown>, string])[]): AcceptedGroup {
  const options = lists.flatMap(([type, keys]) => keys.split(/\s+/).map((key) => [key, type] as const));
  return { reason, options };
}

/** Paimon's options that Lochan checks and stores, and that have nothing to do here. */
export const acceptedOptions: readonly AcceptedGroup[] = [
  group(
    "They divide work among Flink's tasks. Lochan uses every thread that it is given.",
    [
      integer,
      `sink.parallelism scan.parallelism unaware-bucket.compaction.parallelism scan.infer-parallelism.max
       scan.split-enumerator.batch-size scan.max-snapshot.count scan.max-splits-per-task scan.manifest.parallelism
       dynamic-bucket.assigner-parallelism dynamic-bucket.initial-buckets cross-partition-upsert.bootstrap-parallelism
       file-operation.thread-num delete-file.thread-num changelog.precommit-compact.thread-num
       global-index.build.max-parallelism global-index.build.max-shard global-index.thread-num
       vector-search.lateral-join.batch-size`,
    ],
    [
      boolean,
      `scan.infer-parallelism read.shuffle-bucket-with-partition streaming-read.shuffle-bucket-with-partition
       scan.dedicated-split-generation chain-table.split.key-range-enabled
       sink.committer-operator-chaining sink.writer-coordinator.enabled
       source.checkpoint-align.enabled scan.remove-normalize log.scan.remove-normalize async-file-write
       filesystem.job-level-settings.enabled bucket-append-ordered sink.savepoint.auto-tag
       blob.split-by-file-size vector-search.distribute.enabled sink.coordinator-commit.enabled
       sink.key-only-deletes.enabled unaware-bucket.no-shuffle data-evolution.merge-into.file-pruning
       data-evolution.merge-into.source-persist`,
    ],
    [size, 'source.split.open-file-cost'],
    [duration, 'source.checkpoint-align.timeout'],
    [number, 'sink.writer-cpu sink.committer-cpu'],
    [choice('fair', 'preemptive'), 'scan.split-enumerator.mode'],
    [choice('none', 'hash'), 'partition.sink-strategy'],
    [choice('sync', 'async'), 'snapshot.expire.execution-mode'],
    [text, 'source.operator-uid.suffix sink.operator-uid.suffix sink.writer-refresh-detectors'],
    [text, 'compaction.bucket-distribution-strategy write.sequence-number-init-mode'],
  ),
  group(
    "They size Java's buffers and caches. Lochan has one memory budget, and spills to disk beyond it.",
    [
      size,
      `write-buffer-size write-buffer-spill.max-disk-size sort-spill-buffer-size page-size cache-page-size
       local-merge-buffer-size write.batch-memory file-reader-async-threshold sink.managed.writer-buffer-memory
       sink.cross-partition.managed-memory sink.writer-memory sink.committer-memory lookup.merge-buffer-size
       sink.writer-coordinator.cache-memory sink.writer-coordinator.page-size changelog.precommit-compact.buffer-size
       lookup.cache-max-disk-size blob.copy-buffer-size local-kv-db.block-size
       data-evolution.row-id-conflict-rewrite.max-size`,
    ],
    [
      boolean,
      `write-buffer-spillable write-buffer-for-append sink.use-managed-memory-allocator
       lookup.cache.bloom.filter.enabled manifest.delete-file-drop-stats
       sink.writer-coordinator.cache-soft-values sink.writer-coordinator.prefetch-manifests`,
    ],
    [
      integer,
      `sort-spill-threshold spill-compression.zstd-level write-max-writers-to-spill local-sort.max-num-file-handles
       read.batch-size write.batch-size lookup.merge-records-threshold`,
    ],
    [number, 'lookup.hash-load-factor lookup.cache.high-priority-pool-ratio lookup.cache.bloom.filter.fpp'],
    [
      duration,
      'lookup.cache-file-retention cross-partition-upsert.index-ttl sink.writer-coordinator.cache-expire-after-access',
    ],
    [choice('min-heap', 'loser-tree'), 'sort-engine'],
    [choice('sort', 'hash'), 'lookup.local-file-type'],
    [text, 'spill-compression lookup.cache-spill-compression rocksdb.<name>'],
  ),
  group(
    'They schedule compaction in the background. Lochan compacts before a write returns.',
    [
      integer,
      `num-sorted-run.stop-trigger compaction.offpeak.start.hour compaction.offpeak.end.hour compaction.offpeak-ratio
       lookup-compact.max-interval compaction.file-num-limit`,
    ],
    [
      boolean,
      `commit.force-compact lookup-wait changelog-producer.lookup-wait precommit-compact changelog.precommit-compact
       compaction.skip-expired-partitions`,
    ],
    [duration, 'changelog-producer.compaction-interval'],
    [number, 'compaction.delete-ratio-threshold compaction.small-file-ratio'],
    [size, 'compaction.incremental-size-threshold'],
    [choice('radical', 'gentle'), 'lookup-compact'],
  ),
  group(
    "They tune the files that Java writes. Lochan's own files hold the same rows, and Java reads them.",
    [
      size,
      `deletion-vector.index-file.target-size
       manifest.full-compaction-threshold-size manifest-sort.max-rewrite-size`,
    ],
    [
      boolean,
      `file.suffix.include.compression manifest-sort.enabled manifest.merge-optimize.enabled overwrite-upgrade
       blob-compaction.enabled row-tracking.partition-group-on-commit lookup.remote-file.enabled`,
    ],
    [integer, 'lookup.remote-file.level-threshold'],
    [text, 'target-file-row-num manifest-sort.partition-field data-evolution.row-sidecar.<name>'],
    [text, 'changelog-file.stats-mode manifest.compression'],
    [
      text,
      'file-index.bsi.<name> file-index.range-bitmap.<name> parquet.<name> orc.<name> avro.<name> mosaic.<name> lance.<name>',
    ],
  ),
  group(
    "They tune Flink's lookup joins and streaming sources. Here each step of a lookup join sees the newest snapshot.",
    [boolean, 'lookup.async lookup.refresh.async lookup.dynamic-partition.refresh.async'],
    [integer, 'lookup.refresh.full-load-threshold'],
    [
      integer,
      'lookup.bootstrap-parallelism lookup.async-thread-number lookup.refresh.async.pending-snapshot-count lookup.cache-rows',
    ],
    [
      duration,
      `lookup.continuous.discovery-interval scan.watermark.idle-timeout
       scan.watermark.alignment.max-drift scan.watermark.alignment.update-interval snapshot.watermark-idle-timeout`,
    ],
    [choice('auto', 'full', 'memory'), 'lookup.cache'],
    [choice('exactly-once', 'at-least-once'), 'consumer.mode'],
    [text, 'lookup.refresh.time-periods-blacklist scan.watermark.alignment.group'],
  ),
  group(
    "They ask streaming jobs and Java's API for snapshots without rows. A batch INSERT makes none, in Flink as here.",
    [boolean, 'commit.force-create-snapshot snapshot.ignore-empty-commit'],
  ),
  group(
    'They tune how Flink divides a sort among its tasks. Lochan sorts all rows, and ranks whole values.',
    [
      integer,
      'sink.clustering.sample-factor sort-compaction.local-sample.magnification zorder.var-length-contribution',
    ],
    [boolean, 'sink.clustering.sort-in-cluster'],
    [choice('size', 'quantity'), 'sort-compaction.range-strategy'],
  ),
  group("Lochan's DELETE always retracts each row.", [boolean, 'delete.force-produce-changelog']),
  group(
    'They loosen or tighten checks. Lochan never passes over a lost file, nor expires what a reader needs.',
    [
      boolean,
      `scan.ignore-corrupt-files scan.ignore-lost-files scan.fallback-branch.read-fail-fast consumer.changelog-only
       deletion-vectors.modifiable commit.discard-duplicate-files`,
    ],
    [duration, 'scan.plan-auto-tag-for-read.time-retained'],
  ),
  group('Paimon 0.9 had them, and 1.3 ignores them.', [
    text,
    'compaction.max.file-num write-manifest-cache scan.push-down record-level.time-field-type metadata.iceberg-compatible',
  ]),
  group('Lochan leaves emptied folders in place.', [
    boolean,
    'snapshot.clean-empty-directories snapshot.expire.clean-empty-directories',
  ]),
  group(
    'They are for Hive, for other metastores, or for the record.',
    [boolean, 'metastore.partitioned-table'],
    [duration, 'partition.idle-time-to-report-statistic'],
    [text, 'owner comment metastore.tag-to-partition metastore.tag-to-partition.preview materialized-table.<name>'],
  ),
  group(
    'They are details of a feature that is refused where it is switched on.',
    [
      integer,
      `log.system.partitions log.system.replication
       clustering.history-partition.limit postpone.default-bucket-num`,
    ],
    [boolean, `log.ignore-delete partition.mark-done.recover-from-state`],
    [duration, 'partition.time-interval clustering.history-partition.idle-to-full-sort'],
    [
      text,
      `log.consistency log.changelog-mode log.key.format log.format data-file.external-paths
       data-file.external-paths.specific-fs record-level.time-field
       partition.mark-done-action partition.mark-done-action.<name>
       commit.callback.<class>.param tag.callback.<class>.param metadata.iceberg.<name>
       variant.shredding.inferenceMode variant.shredding.adaptive.<name>
       blob-descriptor.source-table blob-view.resolve.enabled clustering.incremental.mode
       clustering.incremental.optimize-write data-file.external-paths.weights format-table.<name> postpone.<name>
       data-evolution.compaction.rewrite-row-ids data-evolution.reassign.skip-contiguous-row-count
       full-text-index.search-mode scalar-index.search-mode visibility-callback.check-interval visibility-callback.timeout`,
    ],
  ),
];
