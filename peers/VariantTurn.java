import java.util.TreeMap;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.fs.Path;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.ReadBuilder;

/**
 * Paimon 2 takes its turn on tables of (id INT, v VARIANT): it prints each variant's JSON in the order of the ids, and
 * writes it again under the id plus 1000. The arguments are a warehouse and the tables' names.
 */
public class VariantTurn {
    public static void main(String[] args) throws Exception {
        try (Catalog catalog = CatalogFactory.createCatalog(CatalogContext.create(new Path(args[0])))) {
            for (int i = 1; i < args.length; i++) takeTurn(catalog.getTable(Identifier.create("default", args[i])));
        }
    }

    private static void takeTurn(Table table) throws Exception {
        TreeMap<Integer, String> texts = new TreeMap<>();
        ReadBuilder reading = table.newReadBuilder();
        reading.newRead()
                .createReader(reading.newScan().plan())
                .forEachRemaining(row -> texts.put(row.getInt(0), row.getVariant(1).toJson()));
        texts.values().forEach(System.out::println);
        BatchWriteBuilder writing = table.newBatchWriteBuilder();
        try (BatchTableWrite write = writing.newWrite(); BatchTableCommit commit = writing.newCommit()) {
            for (int id : texts.keySet()) write.write(GenericRow.of(id + 1000, GenericVariant.fromJson(texts.get(id))));
            commit.commit(write.prepareCommit());
        }
    }
}
