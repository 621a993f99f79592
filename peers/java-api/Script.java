import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.regex.*;
import java.util.stream.Collectors;
import org.apache.paimon.catalog.*;
import org.apache.paimon.options.Options;
import org.apache.paimon.table.Table;

/**
 * Runs a benchmark's script through Paimon's own API, on every core, and prints it as `flink-sql --time` does:
 * Script WAREHOUSE SCRIPT. It knows only the forms below, and its tables must exist.
 */
public final class Script {
  static final int THREADS = Runtime.getRuntime().availableProcessors();
  static final ExecutorService POOL = Executors.newCachedThreadPool();

  private static final Pattern OPTION = Pattern.compile("'([^']*)' = '([^']*)'");
  private static final String TABLE = "`?([\\w$]+)`?";
  private static final String WHERE = "(?: WHERE (.+?))?";
  private static final String SNAPSHOT = "(?: /\\*\\+ OPTIONS\\('scan.snapshot-id' = '(\\d+)'\\) \\*/)?";

  /** With the default buffer, a large load would spill. */
  private static final Map<String, String> TUNING = Map.of("write-buffer-size", "1 gb");

  private interface Form {
    /** The rows of the answer, or null if there is none. */
    List<List<Object>> run(Matcher parts) throws Exception;
  }

  private interface Action {
    void run(Matcher parts) throws Exception;
  }

  private final Map<String, Catalog> catalogs = new HashMap<>();
  private String current = "lake";
  private final Map<String, Table> tables = new HashMap<>();
  private final Calls calls = new Calls();
  private final Map<Pattern, Form> forms = new LinkedHashMap<>();

  private Script(String warehouse) {
    addCatalog(current, Map.of("warehouse", warehouse));
    action("CREATE CATALOG (\\w+) WITH (.*)", m -> addCatalog(m.group(1),
        OPTION.matcher(m.group(2)).results().collect(Collectors.toMap(pair -> pair.group(1), pair -> pair.group(2)))));
    action("USE CATALOG (\\w+)", m -> current = m.group(1));
    action("DROP DATABASE IF EXISTS (\\w+)", m -> catalogs.get(current).dropDatabase(m.group(1), true, false));
    action("CREATE TABLE (\\w+) .*", m -> table(m.group(1)));
    action("INSERT INTO (\\w+) SELECT (.+) FROM (\\S+)" + WHERE,
        m -> new Writes(table(m.group(1))).copy(m.group(2), table(m.group(3)), m.group(4)));
    action("INSERT INTO (\\w+) VALUES \\((.+)\\)", m -> new Writes(table(m.group(1))).insert(m.group(2)));
    action("DELETE FROM (\\w+)" + WHERE, m -> new Writes(table(m.group(1))).delete(m.group(2)));
    action("CALL sys.compact\\(`table` => 'default.(\\w+)'\\)", m -> new Writes(table(m.group(1))).compact());
    query("SELECT (.+) FROM " + TABLE + SNAPSHOT + WHERE + "(?: GROUP BY (\\w+))?", m -> {
      Table table = table(m.group(2));
      if (m.group(3) != null) table = table.copy(Map.of("scan.snapshot-id", m.group(3)));
      return Queries.select(m.group(1), table, m.group(4), m.group(5));
    });
    action("HOLD (\\w+)", m -> calls.hold(table(m.group(1))));
    action("WRITE (\\w+) ROWS (\\d+) TO (\\d+)", m -> calls.write(table(m.group(1)), number(m, 2), number(m, 3)));
    query("OBJECTS (\\w+)", m -> calls.objects(table(m.group(1))));
    query("COLUMNS (\\w+)", m -> calls.columns(table(m.group(1))));
    query("GET (\\w+) KEYS (\\d+) TO (\\d+) OF (\\d+)",
        m -> calls.get(table(m.group(1)), number(m, 2), number(m, 3), number(m, 4)));
  }

  public static void main(String[] arguments) throws Exception {
    Script script = new Script(arguments[0]);
    for (String sql : Files.readString(Path.of(arguments[1])).split(";\n")) {
      String statement = sql.replaceAll("\\s+", " ").strip();
      long start = System.nanoTime(), cpu = Reference.cpuMillis();
      List<String> answer = script.answer(statement);
      double millis = (System.nanoTime() - start) / 1e6;
      cpu = Reference.cpuMillis() - cpu;
      System.out.println(sql + ";");
      answer.forEach(System.out::println);
      System.out.printf(Locale.ROOT, "--~ %.3f ms, %d ms of CPU, %d KiB at peak%n", millis, cpu, Reference.peakKibibytes());
    }
    Writes.SPILLS.close();
    System.exit(0);
  }

  /** Runs the tasks at once, and gives their results. */
  static <T> List<T> inParallel(List<Callable<T>> tasks) throws Exception {
    if (tasks.size() == 1) return Collections.singletonList(tasks.get(0).call());
    CompletionService<T> running = new ExecutorCompletionService<>(POOL);
    List<Future<T>> futures = tasks.stream().map(running::submit).toList();
    try {
      List<T> results = new ArrayList<>();
      while (results.size() < tasks.size()) results.add(running.take().get());
      return results;
    } finally {
      futures.forEach(future -> future.cancel(true));
    }
  }

  private List<String> answer(String statement) {
    try {
      for (Map.Entry<Pattern, Form> form : forms.entrySet()) {
        Matcher parts = form.getKey().matcher(statement);
        if (!parts.matches()) continue;
        List<List<Object>> rows = form.getValue().run(parts);
        if (rows == null) return List.of();
        List<String> lines = new ArrayList<>(List.of("--:"));
        for (List<Object> row : rows) lines.add("--> " + Reference.json(row.toArray()));
        return lines;
      }
      throw new UnsupportedOperationException("the API has no SQL engine");
    } catch (Exception failure) {
      return List.of("--! " + failure.toString().replaceAll("\\s+", " "));
    }
  }

  private void query(String pattern, Form form) {
    forms.put(Pattern.compile(pattern), form);
  }

  private void action(String pattern, Action action) {
    query(pattern, parts -> {
      action.run(parts);
      return null;
    });
  }

  private void addCatalog(String name, Map<String, String> options) {
    catalogs.put(name, CatalogFactory.createCatalog(CatalogContext.create(Options.fromMap(options))));
  }

  /** The name may begin with a catalog. The database is always `default`. */
  private Table table(String name) throws Exception {
    String[] parts = name.split("\\.");
    String catalog = parts.length > 1 ? parts[0] : current, own = parts[parts.length - 1], key = catalog + "." + own;
    if (!tables.containsKey(key)) tables.put(key, catalogs.get(catalog).getTable(Identifier.create("default", own)).copy(TUNING));
    return tables.get(key);
  }

  private static int number(Matcher parts, int group) {
    return Integer.parseInt(parts.group(group));
  }
}
