package io.tidemark.ingest;

import io.tidemark.common.connector.ChangeSource;
import io.tidemark.common.connector.Connector;
import io.tidemark.common.connector.DeclaredTable;
import io.tidemark.common.postgres.Database;
import io.tidemark.common.postgres.TableName;
import io.tidemark.common.runtime.Identity;
import io.tidemark.ingest.postgres.WalCapture;
import java.util.List;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

/** {@code 'connector' = 'capture'}: a database table as a changelog. */
public final class CaptureConnector implements Connector {
    /** How changes are found. */
    public enum Method {
        LOG
    }

    /** Where reading begins. */
    public enum Startup {
        INITIAL
    }

    private static final ConfigOption<Method> METHOD =
            ConfigOptions.key("method").enumType(Method.class).defaultValue(Method.LOG);
    private static final ConfigOption<Startup> STARTUP =
            ConfigOptions.key("startup").enumType(Startup.class).defaultValue(Startup.INITIAL);
    private static final ConfigOption<Boolean> DEDUPLICATE =
            ConfigOptions.key("deduplicate").booleanType().defaultValue(true);

    @Override
    public String name() {
        return "capture";
    }

    @Override
    public List<ConfigOption<?>> options() {
        return List.of(
                Database.URL,
                Database.USERNAME,
                Database.PASSWORD,
                TableName.OPTION,
                METHOD,
                STARTUP,
                DEDUPLICATE);
    }

    @Override
    public ChangeSource source(DeclaredTable table) {
        if (!table.shape().hasKey()) {
            throw table.error(
                    "connector",
                    "a captured table needs its key. Declare PRIMARY KEY (...) NOT ENFORCED as the"
                            + " database has it.");
        }
        if (!table.get(DEDUPLICATE)) {
            throw table.error(
                    DEDUPLICATE.key(),
                    "the log repeats changes that the snapshot has seen, and only matching by key"
                            + " removes them. Remove 'deduplicate'.");
        }
        Database database = Database.of(table);
        if (database.properties().getProperty("user") == null) {
            table.require(Database.USERNAME);
        }
        return new WalCapture(
                database,
                TableName.of(table),
                table.shape(),
                Identity.of(table.settings().name(), table.shape().name()));
    }
}
