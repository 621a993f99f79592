import java.sql.*;
import java.util.*;

/** Uses Connector/J as a reporting tool does, on the table `kinds` at each JDBC URL, and prints one line per finding. */
public class Client {
  public static void main(String[] urls) throws Exception {
    for (String url : urls) {
      System.out.println("url");
      try (Connection connection = DriverManager.getConnection(url)) {
        browse(connection.getMetaData(), connection.getCatalog());
        query(connection);
        cancel(connection);
      }
    }
  }

  static void browse(DatabaseMetaData meta, String database) throws SQLException {
    print("catalog", meta.getCatalogs(), "TABLE_CAT");
    print("table", meta.getTables(database, null, "%", new String[] {"TABLE", "VIEW"}), "TABLE_NAME", "TABLE_TYPE");
    print("column", meta.getColumns(database, null, "kinds", "%"),
        "COLUMN_NAME", "TYPE_NAME", "COLUMN_SIZE", "IS_NULLABLE", "REMARKS");
    print("key", meta.getPrimaryKeys(database, null, "kinds"), "COLUMN_NAME", "KEY_SEQ");
    print("index", meta.getIndexInfo(database, null, "kinds", false, true), "INDEX_NAME", "COLUMN_NAME");
    print("foreign", meta.getImportedKeys(database, null, "kinds"), "FK_NAME");
    print("foreign", meta.getExportedKeys(database, null, "kinds"), "FK_NAME");
    print("routine", meta.getProcedures(database, null, "%"), "PROCEDURE_NAME");
    print("routine", meta.getFunctions(database, null, "%"), "FUNCTION_NAME");
    meta.getSQLKeywords();
    meta.getUserName();
  }

  static void query(Connection connection) throws SQLException {
    connection.setReadOnly(true);
    connection.setAutoCommit(false);
    connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
    String sql = "SELECT * FROM kinds WHERE id >= ? AND (name = ? OR price = ? OR born = ? OR seen = ?) ORDER BY id LIMIT ?";
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setLong(1, 1);
      statement.setString(2, "it's a \\ \"test\"\n\u00e9");
      statement.setBigDecimal(3, new java.math.BigDecimal("-0.05"));
      statement.setObject(4, java.time.LocalDate.of(1999, 1, 1));
      statement.setTimestamp(5, Timestamp.valueOf("1999-01-01 00:00:00.5"));
      statement.setInt(6, 10);
      ResultSet rows = statement.executeQuery();
      while (rows.next()) {
        List<String> cells = new ArrayList<>();
        for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) cells.add(spell(rows.getObject(i)));
        System.out.println("row " + String.join("|", cells));
      }
    }
    connection.commit();
    connection.setAutoCommit(true);
    connection.setReadOnly(false);
  }

  static void cancel(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setQueryTimeout(1);
      statement.executeQuery("SELECT * FROM endless");
    } catch (SQLTimeoutException expected) {
      System.out.println("cancelled, and valid " + connection.isValid(5));
    }
  }

  static String spell(Object value) {
    if (value == null) return "null";
    String text = value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value.toString();
    return value.getClass().getSimpleName() + ":" + text.replace("\n", "\\n");
  }

  static void print(String label, ResultSet rows, String... columns) throws SQLException {
    while (rows.next()) {
      List<String> cells = new ArrayList<>();
      for (String column : columns) cells.add(rows.getString(column));
      System.out.println(label + " " + String.join("|", cells));
    }
  }
}
