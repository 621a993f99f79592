import java.util.Arrays;
import java.util.HexFormat;
import java.util.StringJoiner;
import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.Blob;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.data.InternalVector;
import org.apache.paimon.fs.Path;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.RowType;

/**
 * Paimon 2 prints each row of some tables after its table's name, with spaces between the values. The arguments are a
 * warehouse and names such as `database.table`.
 */
public class ReadTables {
    public static void main(String[] args) throws Exception {
        try (Catalog catalog = CatalogFactory.createCatalog(CatalogContext.create(new Path(args[0])))) {
            for (int i = 1; i < args.length; i++) print(args[i], catalog.getTable(Identifier.fromString(args[i])));
        }
    }

    private static void print(String name, Table table) throws Exception {
        RowType type = table.rowType();
        ReadBuilder reading = table.newReadBuilder();
        reading.newRead().createReader(reading.newScan().plan()).forEachRemaining(row -> {
            StringJoiner line = new StringJoiner(" ").add(name);
            for (int i = 0; i < type.getFieldCount(); i++) {
                line.add(text(InternalRow.createFieldGetter(type.getTypeAt(i), i).getFieldOrNull(row)));
            }
            System.out.println(line);
        });
    }

    private static String text(Object value) {
        if (value instanceof Blob blob) return HexFormat.of().formatHex(blob.toData());
        if (value instanceof InternalVector vector) return Arrays.toString(vector.toFloatArray());
        return String.valueOf(value);
    }
}
