import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.*;
import java.util.function.UnaryOperator;
import org.apache.paimon.data.*;
import org.apache.paimon.table.*;
import org.apache.paimon.table.query.LocalTableQuery;
import org.apache.paimon.table.sink.FixedBucketRowKeyExtractor;
import org.apache.paimon.table.source.*;
import org.apache.paimon.types.*;

/** The calls of a library, with rows as plain Java values. A table's first column is its key, a BIGINT. */
final class Calls {
  private static final int STRIDE = 7919;

  private final Map<String, LocalTableQuery> lookups = new HashMap<>();
  private List<List<Object>> held;

  void hold(Table input) throws Exception {
    List<String> columns = input.rowType().getFieldNames().stream().filter(name -> !name.equals("round_no")).toList();
    held = rowsOf(new Scan(input, columns, "round_no = 0"), columns.size());
  }

  void write(Table table, int from, int to) throws Exception {
    UnaryOperator<Object> convert = toPaimon(table.rowType());
    new Writes(table).write(to - from, routers -> {
      Writes.Router router = routers.get();
      for (List<Object> row : held.subList(from, to)) router.accept((InternalRow) convert.apply(row));
      return List.of(router);
    });
  }

  List<List<Object>> objects(Table table) throws Exception {
    UnaryOperator<Object> convert = toJava(table.rowType());
    return tally(table, () -> new Tally() {
      @Override
      public void accept(InternalRow row) {
        last = convert.apply(row);
        super.accept(row);
      }
    });
  }

  /** The reader decodes column vectors, and its rows are views of them. */
  List<List<Object>> columns(Table table) throws Exception {
    return tally(table, Tally::new);
  }

  List<List<Object>> get(Table table, int from, int to, int rows) throws Exception {
    // Each call sees the newest snapshot, as it does in the other libraries.
    String version = table.name() + "@" + ((FileStoreTable) table).snapshotManager().latestSnapshotId();
    LocalTableQuery query = lookups.computeIfAbsent(version, name -> openLookup((FileStoreTable) table));
    FixedBucketRowKeyExtractor buckets = new FixedBucketRowKeyExtractor(((FileStoreTable) table).schema());
    UnaryOperator<Object> convert = toJava(table.rowType());
    Tally tally = new Tally();
    for (long i = from; i < to; i++) {
      GenericRow key = GenericRow.of(i * STRIDE % rows);
      buckets.setRecord(key);
      InternalRow row = query.lookup(BinaryRow.EMPTY_ROW, buckets.bucket(), key);
      if (row == null) continue;
      tally.last = convert.apply(row);
      tally.accept(row);
    }
    return List.of(List.of(tally.count, tally.keys));
  }

  private static LocalTableQuery openLookup(FileStoreTable table) {
    LocalTableQuery query = table.newLocalTableQuery().withIOManager(Writes.SPILLS);
    for (DataSplit split : table.newSnapshotReader().onlyReadRealBuckets().read().dataSplits())
      query.refreshFiles(split.partition(), split.bucket(), List.of(), split.dataFiles());
    return query;
  }

  private static class Tally implements Scan.Sink {
    long count, keys;
    /** Keeps the compiler from leaving out the conversion. */
    Object last;

    @Override
    public void accept(InternalRow row) {
      count++;
      keys += row.getLong(0);
    }
  }

  private static List<List<Object>> tally(Table table, java.util.function.Supplier<Tally> newTally) throws Exception {
    List<Tally> parts = new Scan(table, table.rowType().getFieldNames(), null).into(newTally);
    return List.of(List.of(parts.stream().mapToLong(p -> p.count).sum(), parts.stream().mapToLong(p -> p.keys).sum()));
  }

  /** The first `width` columns of each row. */
  static List<List<Object>> rowsOf(Scan scan, int width) throws Exception {
    UnaryOperator<Object> convert = toJava(new RowType(scan.type.getFields().subList(0, width)));
    List<List<Object>> rows = Collections.synchronizedList(new ArrayList<>());
    scan.<Scan.Sink>into(() -> row -> rows.add((List<Object>) convert.apply(row)));
    return new ArrayList<>(rows);
  }

  private static UnaryOperator<Object> toJava(DataType type) {
    if (type instanceof RowType row) {
      List<UnaryOperator<Object>> fields = row.getFieldTypes().stream().map(Calls::toJava).toList();
      InternalRow.FieldGetter[] getters = new InternalRow.FieldGetter[fields.size()];
      Arrays.setAll(getters, i -> InternalRow.createFieldGetter(row.getTypeAt(i), i));
      return orNull(value -> {
        Object[] values = new Object[getters.length];
        for (int i = 0; i < values.length; i++) values[i] = fields.get(i).apply(getters[i].getFieldOrNull((InternalRow) value));
        return Arrays.asList(values);
      });
    }
    if (type instanceof ArrayType array) {
      UnaryOperator<Object> element = toJava(array.getElementType());
      InternalArray.ElementGetter getter = InternalArray.createElementGetter(array.getElementType());
      return orNull(value -> {
        Object[] values = new Object[((InternalArray) value).size()];
        for (int i = 0; i < values.length; i++) values[i] = element.apply(getter.getElementOrNull((InternalArray) value, i));
        return values;
      });
    }
    if (type instanceof MapType map) {
      UnaryOperator<Object> keys = toJava(new ArrayType(map.getKeyType())), values = toJava(new ArrayType(map.getValueType()));
      return orNull(value -> {
        Object[] left = (Object[]) keys.apply(((InternalMap) value).keyArray());
        Object[] right = (Object[]) values.apply(((InternalMap) value).valueArray());
        Map<Object, Object> entries = new HashMap<>();
        for (int i = 0; i < left.length; i++) entries.put(left[i], right[i]);
        return entries;
      });
    }
    if (type instanceof VarCharType) return orNull(Object::toString);
    if (type instanceof DecimalType) return orNull(value -> ((Decimal) value).toBigDecimal());
    if (type instanceof TimestampType) return orNull(value -> ((Timestamp) value).toLocalDateTime());
    return value -> value;
  }

  private static UnaryOperator<Object> toPaimon(DataType type) {
    if (type instanceof RowType row) {
      List<UnaryOperator<Object>> fields = row.getFieldTypes().stream().map(Calls::toPaimon).toList();
      return orNull(value -> {
        GenericRow converted = new GenericRow(fields.size());
        for (int i = 0; i < fields.size(); i++) converted.setField(i, fields.get(i).apply(((List<?>) value).get(i)));
        return converted;
      });
    }
    if (type instanceof ArrayType array) {
      UnaryOperator<Object> element = toPaimon(array.getElementType());
      return orNull(value -> {
        Object[] values = ((Object[]) value).clone();
        Arrays.asList(values).replaceAll(element);
        return new GenericArray(values);
      });
    }
    if (type instanceof MapType map) {
      UnaryOperator<Object> keys = toPaimon(map.getKeyType()), values = toPaimon(map.getValueType());
      return orNull(value -> {
        Map<Object, Object> entries = new HashMap<>();
        ((Map<?, ?>) value).forEach((left, right) -> entries.put(keys.apply(left), values.apply(right)));
        return new GenericMap(entries);
      });
    }
    if (type instanceof VarCharType) return orNull(value -> BinaryString.fromString((String) value));
    if (type instanceof DecimalType decimal)
      return orNull(value -> Decimal.fromBigDecimal((BigDecimal) value, decimal.getPrecision(), decimal.getScale()));
    if (type instanceof TimestampType) return orNull(value -> Timestamp.fromLocalDateTime((LocalDateTime) value));
    return value -> value;
  }

  private static UnaryOperator<Object> orNull(UnaryOperator<Object> convert) {
    return value -> value == null ? null : convert.apply(value);
  }
}
