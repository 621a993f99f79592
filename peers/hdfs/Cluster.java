import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;

/** Runs HDFS on loopback in the given folder, and writes the name node's RPC and HTTP ports into `ports` there. */
public class Cluster {
    public static void main(String[] args) throws Exception {
        Configuration settings = new Configuration();
        // Small, so that tests cross blocks and pages.
        settings.set("dfs.blocksize", "1m");
        settings.set("dfs.ls.limit", "20");
        MiniDFSCluster cluster = new MiniDFSCluster.Builder(settings, new File(args[0], "data")).build();
        cluster.waitActive();
        String ports = cluster.getNameNodePort() + " " + cluster.getNameNode().getHttpAddress().getPort();
        Files.move(Files.writeString(Path.of(args[0], "ports.tmp"), ports), Path.of(args[0], "ports"));
        Thread.currentThread().join();
    }
}
