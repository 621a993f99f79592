import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.paimon.rest.RESTCatalogServer;
import org.apache.paimon.rest.auth.DLFAuthProvider;
import org.apache.paimon.rest.responses.ConfigResponse;

/**
 * The REST server of Paimon's own tests, which checks each request with Paimon's DLF signer. It takes a folder, the
 * catalog's name, a region, and an access key's id, secret and token, and writes its address to `uri` in the folder.
 */
public class Server {
  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[0]);
    var signer = DLFAuthProvider.fromAccessKey(arguments[3], arguments[4], arguments[5], arguments[2]);
    var config = new ConfigResponse(Map.of("prefix", "paimon", "data-token.enabled", "true"), Map.of());
    var server = new RESTCatalogServer(folder.resolve("warehouse").toString(), signer, config, arguments[1]);
    server.start();
    Files.move(Files.writeString(folder.resolve("uri.partial"), server.getUrl()), folder.resolve("uri"));
  }
}
