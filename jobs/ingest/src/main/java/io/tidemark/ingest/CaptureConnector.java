package io.tidemark.ingest;

import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DatabaseCatalog;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.common.state.RepairFlag;
import io.tidemark.ingest.cdc.mysql.BinlogCapture;
import io.tidemark.ingest.cdc.postgres.WalCapture;
import io.tidemark.ingest.follow.CaptureSources;
import io.tidemark.ingest.follow.ServerCapture;
import io.tidemark.ingest.mysql.MySqlDialect;
import io.tidemark.ingest.poll.PollSpec;
import io.tidemark.ingest.poll.PolledCapture;
import io.tidemark.ingest.postgres.PostgresDialect;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.StartupMode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.ConfigOption;

/** {@code 'connector' = 'capture'}: a database table as a changelog. */
public final class CaptureConnector implements Connector {
    /** Each script has a connector of its own. */
    private final CaptureSources sources = new CaptureSources();

    @Override
    public String name() {
        return "capture";
    }

    @Override
    public List<ConfigOption<?>> options() {
        return CaptureOptions.ALL;
    }

    @Override
    public Optional<DatabaseCatalog> catalog() {
        return Optional.of(new SourceCatalog());
    }

    @Override
    public Map<String, String> optionsToReadOnce() {
        return Map.of(
                CaptureOptions.STARTUP.key(),
                StartupMode.SNAPSHOT.name(),
                CaptureOptions.METHOD.key(),
                CaptureMethod.LOG.name());
    }

    @Override
    public ChangeSource source(DeclaredTable table) {
        if (!table.dataShape().hasKey()) {
            throw table.error(
                    "connector",
                    "a captured table needs its key. Declare PRIMARY KEY (...) NOT ENFORCED as the"
                            + " database has it.");
        }
        if (!table.get(CaptureOptions.DEDUPLICATE)
                && table.get(CaptureOptions.STARTUP) != StartupMode.SNAPSHOT) {
            throw table.error(
                    CaptureOptions.DEDUPLICATE.key(),
                    "a captured change may repeat what the snapshot has seen, or lack its old row,"
                            + " and only matching by key mends that. Remove 'deduplicate'.");
        }
        List<Database> databases =
                Database.allOf(table, DatabaseProduct.POSTGRESQL, DatabaseProduct.MYSQL);
        if (databases.stream().map(Database::address).distinct().count() < databases.size()) {
            throw table.error(
                    Database.URL.key(), "'url' names one database twice. Remove the repeat.");
        }
        return new CapturedTable(
                table,
                databases.stream()
                        .map(database -> on(database, databases.size() > 1, table))
                        .toList(),
                sources);
    }

    private static ServerCapture on(Database database, boolean oneOfSeveral, DeclaredTable table) {
        if (database.properties().getProperty("user") == null) {
            table.require(Database.USERNAME);
        }
        boolean mysql = database.product() == DatabaseProduct.MYSQL;
        String job = table.settings().name();
        CaptureSpec capture =
                new CaptureSpec(
                        database,
                        mysql ? new MySqlDialect() : new PostgresDialect(),
                        CaptureOptions.tables(table),
                        table.dataShape(),
                        table.use(),
                        table.get(CaptureOptions.UNREADABLE_VALUES),
                        startupOf(table),
                        table.find(CaptureOptions.SOFT_DELETE_COLUMN).orElse(null),
                        oneOfSeveral
                                ? ResourceNames.of(job, table.shape().name(), database.name())
                                : ResourceNames.of(job, table.shape().name()),
                        // The databases of one server share the names of their slots. No table's
                        // name is empty.
                        ResourceNames.of(job, "", database.name()),
                        table.find(CaptureOptions.COMPARE_INTERVAL).orElse(null),
                        table.get(CaptureOptions.DROPPED_PARTITIONS));
        PollSpec polling = CaptureOptions.polling(table);
        if (polling.method() != CaptureMethod.LOG || capture.startup() == StartupMode.SNAPSHOT) {
            return new PolledCapture(capture, polling);
        }
        return mysql ? new BinlogCapture(capture) : new WalCapture(capture);
    }

    /** {@code --resnapshot} asks for the rows that {@code latest} has left out. */
    private static StartupMode startupOf(DeclaredTable table) {
        StartupMode declared = table.get(CaptureOptions.STARTUP);
        return declared == StartupMode.LATEST
                        && table.settings()
                                .repairs()
                                .names(RepairFlag.RESNAPSHOT, table.shape().name())
                ? StartupMode.INITIAL
                : declared;
    }
}
