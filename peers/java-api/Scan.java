import java.util.*;
import java.util.concurrent.*;
import java.util.function.Supplier;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.predicate.*;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.*;
import org.apache.paimon.types.RowType;
import org.apache.paimon.utils.TypeUtils;

/** Some columns of the rows that meet a condition such as `a = 1 AND b > 2`, with both pushed into the read. */
final class Scan {
  interface Sink {
    /** The row is reused after the call. */
    void accept(InternalRow row) throws Exception;
  }

  /** The columns that were asked for, and then those that only the condition needs. */
  final RowType type;
  private final ReadBuilder builder;
  private final Predicate test;

  Scan(Table table, Collection<String> columns, String where) {
    List<String[]> terms = where == null ? List.of() : Arrays.stream(where.split(" AND ")).map(t -> t.split(" ", 3)).toList();
    Set<String> names = new LinkedHashSet<>(columns);
    for (String[] term : terms) names.add(term[0]);
    type = table.rowType().project(new ArrayList<>(names));
    builder = table.newReadBuilder().withReadType(type);
    if (!terms.isEmpty()) builder.withFilter(predicate(table.rowType(), terms));
    test = terms.isEmpty() ? null : predicate(type, terms);
  }

  static Object literal(String text, org.apache.paimon.types.DataType type) {
    return TypeUtils.castFromString(text.replace("'", ""), type);
  }

  private static Predicate predicate(RowType type, List<String[]> terms) {
    PredicateBuilder builder = new PredicateBuilder(type);
    return PredicateBuilder.and(terms.stream().map(term -> {
      int field = type.getFieldIndex(term[0]);
      Object value = literal(term[2], type.getTypeAt(field));
      return switch (term[1]) {
        case "=" -> builder.equal(field, value);
        case ">" -> builder.greaterThan(field, value);
        default -> throw new UnsupportedOperationException("the operator " + term[1]);
      };
    }).toList());
  }

  /** Each thread takes splits until none is left, and has a sink of its own. */
  <S extends Sink> List<S> into(Supplier<S> newSink) throws Exception {
    Queue<Split> splits = new ConcurrentLinkedQueue<>(builder.newScan().plan().splits());
    Callable<S> work = () -> {
      S sink = newSink.get();
      TableRead read = builder.newRead();
      for (Split split; (split = splits.poll()) != null; ) {
        try (RecordReader<InternalRow> reader = read.createReader(split)) {
          for (RecordReader.RecordIterator<InternalRow> batch; (batch = reader.readBatch()) != null; batch.releaseBatch())
            for (InternalRow row; (row = batch.next()) != null; ) if (test == null || test.test(row)) sink.accept(row);
        }
      }
      return sink;
    };
    return Script.inParallel(Collections.nCopies(Math.max(1, Math.min(Script.THREADS, splits.size())), work));
  }
}
