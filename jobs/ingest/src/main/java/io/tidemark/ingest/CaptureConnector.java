package io.tidemark.ingest;

import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DatabaseCatalog;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.connector.MirrorSource;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.common.state.RepairFlag;
import io.tidemark.common.state.RepairRequests;
import io.tidemark.ingest.cdc.mysql.BinlogCapture;
import io.tidemark.ingest.cdc.postgres.WalCapture;
import io.tidemark.ingest.follow.CaptureSources;
import io.tidemark.ingest.follow.ServerCapture;
import io.tidemark.ingest.follow.StillDatabase;
import io.tidemark.ingest.mysql.MySqlDialect;
import io.tidemark.ingest.poll.PollSpec;
import io.tidemark.ingest.poll.PolledCapture;
import io.tidemark.ingest.postgres.PostgresDialect;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.MirrorScope;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableChoice;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.jspecify.annotations.Nullable;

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

    @Override
    public MirrorSource mirrorSource(DeclaredTable database) {
        refuseForAll(
                database,
                CaptureOptions.METHOD,
                database.get(CaptureOptions.METHOD) != CaptureMethod.LOG,
                "a whole database is read from its log");
        refuseForAll(
                database,
                CaptureOptions.STARTUP,
                database.get(CaptureOptions.STARTUP) == StartupMode.LATEST,
                "a copy starts with every row");
        for (ConfigOption<String> column :
                List.of(CaptureOptions.SOFT_DELETE_COLUMN, Connector.VERSION_COLUMN)) {
            refuseForAll(
                    database,
                    column,
                    database.find(column).isPresent(),
                    "a copy has each row as its source has it");
        }
        List<Database> servers =
                Database.allOf(database, DatabaseProduct.POSTGRESQL, DatabaseProduct.MYSQL);
        if (servers.size() > 1) {
            throw database.error(
                    Database.URL.key(),
                    "a copy has one source. Create a database for each of the URLs.");
        }
        String name = database.shape().name();
        RepairRequests repairs = database.settings().repairs();
        CaptureSpec capture =
                specOf(
                        servers.get(0),
                        database,
                        DatabaseOptions.tables(database, database.get(DatabaseCatalog.SCHEMA)),
                        ResourceNames.of(database.settings().name(), name + ".*"),
                        new MirrorScope(
                                name,
                                DatabaseOptions.excludedColumns(database),
                                repairs.names(RepairFlag.RESNAPSHOT, name),
                                Set.copyOf(repairs.namesWithin(RepairFlag.RESNAPSHOT, name))));
        return new CapturedDatabase(
                database,
                capture.startup() == StartupMode.SNAPSHOT
                        ? new StillDatabase(capture, null)
                        : logOf(capture),
                sources);
    }

    private static void refuseForAll(
            DeclaredTable database, ConfigOption<?> option, boolean refused, String why) {
        if (refused) {
            throw database.error(
                    option.key(),
                    "%s. Remove '%s', or copy each table by CREATE TABLE ... AS SELECT."
                            .formatted(why, option.key()));
        }
    }

    private static ServerCapture on(Database database, boolean oneOfSeveral, DeclaredTable table) {
        String job = table.settings().name();
        CaptureSpec capture =
                specOf(
                        database,
                        table,
                        CaptureOptions.tables(table),
                        oneOfSeveral
                                ? ResourceNames.of(job, table.shape().name(), database.name())
                                : ResourceNames.of(job, table.shape().name()),
                        null);
        PollSpec polling = CaptureOptions.polling(table);
        return polling.method() != CaptureMethod.LOG || capture.startup() == StartupMode.SNAPSHOT
                ? new PolledCapture(capture, polling)
                : logOf(capture);
    }

    private static ServerCapture logOf(CaptureSpec capture) {
        return capture.database().product() == DatabaseProduct.MYSQL
                ? new BinlogCapture(capture)
                : new WalCapture(capture);
    }

    private static CaptureSpec specOf(
            Database database,
            DeclaredTable table,
            TableChoice tables,
            String name,
            @Nullable MirrorScope mirror) {
        if (database.properties().getProperty("user") == null) {
            table.require(Database.USERNAME);
        }
        return new CaptureSpec(
                database,
                database.product() == DatabaseProduct.MYSQL
                        ? new MySqlDialect()
                        : new PostgresDialect(),
                tables,
                table.dataShape(),
                table.use(),
                table.get(CaptureOptions.UNREADABLE_VALUES),
                startupOf(table),
                table.find(CaptureOptions.SOFT_DELETE_COLUMN).orElse(null),
                name,
                // The databases of one server share the names of their slots. No table's name is
                // empty.
                ResourceNames.of(table.settings().name(), "", database.name()),
                table.find(CaptureOptions.COMPARE_INTERVAL).orElse(null),
                table.get(CaptureOptions.DROPPED_PARTITIONS),
                mirror,
                null);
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
