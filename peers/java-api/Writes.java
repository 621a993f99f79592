import java.util.*;
import java.util.concurrent.*;
import java.util.stream.IntStream;
import org.apache.paimon.data.*;
import org.apache.paimon.data.serializer.InternalRowSerializer;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.index.*;
import org.apache.paimon.manifest.BucketEntry;
import org.apache.paimon.table.*;
import org.apache.paimon.table.sink.*;
import org.apache.paimon.types.*;
import org.apache.paimon.utils.ProjectedRow;

/** One commit to a table. Many rows are shared out by bucket to a writer on each core, as Flink's sink does. */
final class Writes {
  static final IOManager SPILLS = IOManager.create(System.getProperty("java.io.tmpdir"));
  private static final int BATCH_ROWS = 4096;
  /** Below this, more threads would only cost time. */
  private static final int FEW_ROWS = 10_000;
  private static final List<InternalRow> END = new ArrayList<>();

  interface Source {
    /** Gives every row to one of the routers that it asks for, and returns those. */
    List<Router> feed(java.util.function.Supplier<Router> newRouter) throws Exception;
  }

  private final FileStoreTable table;
  private final BatchWriteBuilder builder;

  Writes(Table table) {
    this.table = (FileStoreTable) table;
    if (this.table.bucketMode() == BucketMode.KEY_DYNAMIC)
      throw new UnsupportedOperationException("an upsert across partitions needs the operators of Flink's sink");
    builder = table.newBatchWriteBuilder();
  }

  /** An item of the list is the column's own name, or a NULL. */
  void copy(String list, Table source, String where) throws Exception {
    List<String> items = List.of(list.split(", "));
    Scan scan = new Scan(source, items.stream().filter(item -> !item.startsWith("CAST(NULL")).toList(), where);
    int[] mapping = items.stream().mapToInt(scan.type::getFieldIndex).toArray();
    write(rowsIn(source), routers -> scan.into(() -> routers.get().projecting(mapping)));
  }

  void delete(String where) throws Exception {
    Scan scan = new Scan(table, table.rowType().getFieldNames(), where);
    write(rowsIn(table), routers -> scan.into(() -> routers.get().deleting()));
  }

  void insert(String values) throws Exception {
    String[] texts = values.split(", ");
    Object[] fields = new Object[texts.length];
    Arrays.setAll(fields, i -> Scan.literal(texts[i], table.rowType().getTypeAt(i)));
    try (Writer writer = new Writer(0, 1)) {
      writer.write(GenericRow.of(fields));
      commit(List.of(writer.write.prepareCommit()));
    }
  }

  void compact() throws Exception {
    Queue<BucketEntry> buckets = new ConcurrentLinkedQueue<>(table.newSnapshotReader().bucketEntries());
    commit(Script.inParallel(Collections.nCopies(Script.THREADS, () -> {
      List<CommitMessage> messages = new ArrayList<>();
      for (BucketEntry bucket; (bucket = buckets.poll()) != null; ) {
        try (Writer writer = new Writer(0, 1)) {
          writer.write.compact(bucket.partition(), bucket.bucket(), true);
          messages.addAll(writer.write.prepareCommit());
        }
      }
      return messages;
    })));
  }

  /** `rows` is the most that the source can give. */
  void write(long rows, Source source) throws Exception {
    int writers = rows < FEW_ROWS ? 1 : Script.THREADS;
    List<BlockingQueue<List<InternalRow>>> queues = new ArrayList<>();
    while (queues.size() < writers) queues.add(new ArrayBlockingQueue<>(64));
    List<Callable<List<CommitMessage>>> tasks = new ArrayList<>();
    tasks.add(() -> {
      for (Router router : source.feed(() -> new Router(queues))) router.flush();
      for (BlockingQueue<List<InternalRow>> queue : queues) queue.put(END);
      return List.of();
    });
    IntStream.range(0, writers).forEach(id -> tasks.add(() -> {
      try (Writer writer = new Writer(id, writers)) {
        for (List<InternalRow> batch; (batch = queues.get(id).take()) != END; ) for (InternalRow row : batch) writer.write(row);
        return writer.write.prepareCommit();
      }
    }));
    commit(Script.inParallel(tasks));
  }

  private static long rowsIn(Table table) {
    return table.latestSnapshot().map(snapshot -> snapshot.totalRecordCount()).orElse(0L);
  }

  private void commit(List<List<CommitMessage>> messages) throws Exception {
    try (BatchTableCommit commit = builder.newCommit()) {
      commit.commit(messages.stream().flatMap(List::stream).toList());
    }
  }

  private boolean assignsBuckets() {
    return table.bucketMode() == BucketMode.HASH_DYNAMIC;
  }

  private final class Writer implements AutoCloseable {
    final BatchTableWrite write = builder.newWrite();
    private final RowPartitionKeyExtractor keys;
    private final HashBucketAssigner assigner;

    Writer(int id, int writers) {
      write.withIOManager(SPILLS);
      keys = assignsBuckets() ? new RowPartitionKeyExtractor(table.schema()) : null;
      assigner = keys == null ? null : new HashBucketAssigner(table.snapshotManager(), "bench",
          table.store().newIndexFileHandler(), writers, writers, id, table.coreOptions().dynamicBucketTargetRowNum(), -1);
    }

    void write(InternalRow row) throws Exception {
      if (assigner == null) write.write(row);
      else write.write(row, assigner.assign(keys.partition(row), keys.trimmedPrimaryKey(row).hashCode()));
    }

    @Override
    public void close() throws Exception {
      write.close();
    }
  }

  /** Hands one thread's rows to their writers, in batches. */
  final class Router implements Scan.Sink {
    private final List<BlockingQueue<List<InternalRow>>> queues;
    private final List<List<InternalRow>> batches = new ArrayList<>();
    private final InternalRowSerializer serializer = new InternalRowSerializer(table.rowType());
    private final RowPartitionKeyExtractor keys = assignsBuckets() ? new RowPartitionKeyExtractor(table.schema()) : null;
    private final WriteSelector selector = table.bucketMode() == BucketMode.HASH_FIXED ? builder.newWriteSelector().get() : null;
    private ProjectedRow projection;
    private RowKind kind = RowKind.INSERT;
    private long count;

    private Router(List<BlockingQueue<List<InternalRow>>> queues) {
      this.queues = queues;
      while (batches.size() < queues.size()) batches.add(new ArrayList<>());
    }

    Router projecting(int[] mapping) {
      projection = ProjectedRow.from(mapping);
      return this;
    }

    Router deleting() {
      kind = RowKind.DELETE;
      return this;
    }

    @Override
    public void accept(InternalRow given) throws InterruptedException {
      BinaryRow row = serializer.toBinaryRow(projection == null ? given : projection.replaceRow(given)).copy();
      row.setRowKind(kind);
      int writer = writerOf(row, queues.size());
      batches.get(writer).add(row);
      if (batches.get(writer).size() == BATCH_ROWS) queues.get(writer).put(batches.set(writer, new ArrayList<>()));
    }

    private int writerOf(InternalRow row, int writers) {
      if (selector != null) return selector.select(row, writers);
      if (keys == null) return (int) (count++ / BATCH_ROWS % writers);
      return BucketAssigner.computeAssigner(keys.partition(row).hashCode(), keys.trimmedPrimaryKey(row).hashCode(), writers, writers);
    }

    private void flush() throws InterruptedException {
      for (int writer = 0; writer < queues.size(); writer++) queues.get(writer).put(batches.get(writer));
    }
  }
}
