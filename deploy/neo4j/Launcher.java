import java.nio.file.Path;
import org.neo4j.cli.AdminTool;
import org.neo4j.cli.ExecutionContext;
import org.neo4j.configuration.GraphDatabaseSettings;
import org.neo4j.configuration.connectors.BoltConnector;
import org.neo4j.configuration.helpers.SocketAddress;
import org.neo4j.dbms.api.DatabaseManagementServiceBuilder;
import org.neo4j.io.ByteUnit;

/** Runs Neo4j Community with Bolt on loopback. The arguments are its home folder and its port. */
public class Launcher {
    public static void main(String[] arguments) throws InterruptedException {
        var home = Path.of(arguments[0]).toAbsolutePath();
        var address = new SocketAddress("127.0.0.1", Integer.parseInt(arguments[1]));

        // Called here rather than as a command, so that the password is in no list of processes.
        var password = System.getenv("EMILE_NEO4J_PASSWORD");
        var context = new ExecutionContext(home, home.resolve("conf"));
        if (AdminTool.execute(context, "dbms", "set-initial-password", "--", password) != 0) {
            System.exit(2);
        }

        long heap = Runtime.getRuntime().maxMemory();
        var server = new DatabaseManagementServiceBuilder(home)
                .setConfig(BoltConnector.enabled, true)
                .setConfig(BoltConnector.listen_address, address)
                .setConfig(BoltConnector.advertised_address, address)
                .setConfig(BoltConnector.server_bolt_telemetry_enabled, false)
                .setConfig(GraphDatabaseSettings.udc_enabled, false)
                .setConfig(GraphDatabaseSettings.auth_enabled, true)
                .setConfig(GraphDatabaseSettings.allow_file_urls, false)
                .setConfig(GraphDatabaseSettings.pagecache_memory, heap / 2)
                .setConfig(GraphDatabaseSettings.memory_transaction_max_size, Math.min(heap / 2, ByteUnit.gibiBytes(2)))
                .setConfig(GraphDatabaseSettings.preallocate_logical_logs, false)
                .setConfig(GraphDatabaseSettings.keep_logical_logs, "256M size")
                .build();
        Runtime.getRuntime().addShutdownHook(new Thread(server::shutdown));
        System.out.println("Neo4j is ready: export EMILE_NEO4J_URI=bolt://" + address);
        Thread.currentThread().join();
    }
}
