import java.math.BigDecimal;
import java.util.*;
import java.util.regex.*;
import org.apache.paimon.data.*;
import org.apache.paimon.table.Table;
import org.apache.paimon.types.*;

/** COUNT, SUM and MAX, as the loops that a Java programmer would write around a reader. */
final class Queries {
  /** A function of a column, of a row's field, or of an array's or a map's element. */
  private static final Pattern AGGREGATE = Pattern.compile("(SUM|MAX)\\((\\w+)(?:\\.(\\w+)|\\[(\\d+)]|\\['(\\w+)'])?\\)");

  static List<List<Object>> select(String list, Table table, String where, String groupBy) throws Exception {
    List<String> items = list.equals("*") ? table.rowType().getFieldNames() : List.of(list.split(", "));
    if (!list.contains("(")) return Calls.rowsOf(new Scan(table, items, where), items.size());
    List<Matcher> aggregates = new ArrayList<>();
    List<String> columns = new ArrayList<>(groupBy == null ? List.of() : List.of(groupBy));
    for (String item : items) {
      Matcher aggregate = AGGREGATE.matcher(item);
      if (item.equals("COUNT(*)") || item.equals(groupBy)) continue;
      if (!aggregate.matches()) throw new UnsupportedOperationException("the API has no SQL engine for " + item);
      aggregates.add(aggregate);
      columns.add(aggregate.group(2));
    }
    Scan scan = new Scan(table, columns, where);
    Map<BinaryString, Group> merged = new HashMap<>();
    for (Groups part : scan.into(() -> new Groups(aggregates, scan.type, groupBy != null)))
      part.groups.forEach((key, group) -> merged.merge(key, group, Group::merge));
    List<List<Object>> rows = new ArrayList<>();
    merged.forEach((key, group) -> {
      Iterator<Total> totals = List.of(group.totals).iterator();
      rows.add(items.stream()
          .map(item -> item.equals("COUNT(*)") ? group.count : item.equals(groupBy) ? key.toString() : totals.next().result())
          .toList());
    });
    return rows;
  }

  /** The first column is the key, if there is one. */
  private static final class Groups implements Scan.Sink {
    final Map<BinaryString, Group> groups = new HashMap<>();
    private final List<Matcher> aggregates;
    private final RowType type;
    private final Group only;

    Groups(List<Matcher> aggregates, RowType type, boolean isKeyed) {
      this.aggregates = aggregates;
      this.type = type;
      only = isKeyed ? null : open(BinaryString.EMPTY_UTF8);
    }

    private Group open(BinaryString key) {
      Group group = new Group(aggregates.stream().map(aggregate -> new Total(aggregate, type)).toArray(Total[]::new));
      groups.put(key.copy(), group);
      return group;
    }

    @Override
    public void accept(InternalRow row) {
      Group group = only != null ? only : groups.get(row.getString(0));
      if (group == null) group = open(row.getString(0));
      group.count++;
      for (Total total : group.totals) total.add(row);
    }
  }

  private static final class Group {
    final Total[] totals;
    long count;

    Group(Total[] totals) {
      this.totals = totals;
    }

    Group merge(Group other) {
      count += other.count;
      for (int i = 0; i < totals.length; i++) totals[i].merge(other.totals[i]);
      return this;
    }
  }

  /** A sum or a maximum, kept without boxing. */
  private static final class Total {
    private final boolean isSum;
    private final int column;
    private final DataType columnType;
    private final DataTypeRoot columnRoot;
    private final BinaryString mapKey;
    private final DataType type;
    private final DataTypeRoot root;
    private final int member;
    private final int precision;
    private final int scale;
    private boolean isEmpty = true;
    private long whole;
    private double fraction;
    private BinaryString text;

    Total(Matcher aggregate, RowType row) {
      isSum = aggregate.group(1).equals("SUM");
      column = row.getFieldIndex(aggregate.group(2));
      columnType = row.getTypeAt(column);
      columnRoot = columnType.getTypeRoot();
      mapKey = BinaryString.fromString(aggregate.group(5));
      member = columnType instanceof RowType fields ? fields.getFieldIndex(aggregate.group(3))
          : columnType instanceof ArrayType ? Integer.parseInt(aggregate.group(4)) - 1 : 0;
      type = columnType instanceof RowType fields ? fields.getTypeAt(member)
          : columnType instanceof ArrayType array ? array.getElementType()
          : columnType instanceof MapType map ? map.getValueType() : columnType;
      root = type.getTypeRoot();
      precision = type instanceof DecimalType decimal ? decimal.getPrecision() : 3;
      scale = type instanceof DecimalType decimal ? decimal.getScale() : 0;
    }

    void add(InternalRow row) {
      if (row.isNullAt(column)) return;
      switch (columnRoot) {
        case ROW -> add(row.getRow(column, ((RowType) columnType).getFieldCount()), member);
        case ARRAY -> add(row.getArray(column), member);
        case MAP -> {
          InternalMap map = row.getMap(column);
          InternalArray keys = map.keyArray();
          for (int i = 0; i < keys.size(); i++) if (keys.getString(i).equals(mapKey)) add(map.valueArray(), i);
        }
        default -> add(row, column);
      }
    }

    private void add(DataGetters values, int at) {
      if (values.isNullAt(at)) return;
      switch (root) {
        case INTEGER -> addWhole(values.getInt(at));
        case BIGINT -> addWhole(values.getLong(at));
        case DECIMAL -> addWhole(values.getDecimal(at, precision, scale).toUnscaledLong());
        case TIMESTAMP_WITHOUT_TIME_ZONE -> addWhole(values.getTimestamp(at, precision).getMillisecond());
        case DOUBLE -> addFraction(values.getDouble(at));
        case VARCHAR -> addText(values.getString(at));
        default -> throw new UnsupportedOperationException("an aggregate of " + type);
      }
      isEmpty = false;
    }

    private void addWhole(long value) {
      whole = isEmpty ? value : isSum ? whole + value : Math.max(whole, value);
    }

    private void addFraction(double value) {
      fraction = isEmpty ? value : isSum ? fraction + value : Math.max(fraction, value);
    }

    private void addText(BinaryString value) {
      if (isEmpty || value.compareTo(text) > 0) text = value.copy();
    }

    void merge(Total other) {
      if (other.isEmpty) return;
      addWhole(other.whole);
      addFraction(other.fraction);
      if (other.text != null) addText(other.text);
      isEmpty = false;
    }

    Object result() {
      if (isEmpty) return null;
      return switch (root) {
        case DECIMAL -> BigDecimal.valueOf(whole, scale);
        case TIMESTAMP_WITHOUT_TIME_ZONE -> Timestamp.fromEpochMillis(whole).toLocalDateTime();
        case DOUBLE -> (Object) fraction;
        case VARCHAR -> text.toString();
        default -> (Object) whole;
      };
    }
  }
}
