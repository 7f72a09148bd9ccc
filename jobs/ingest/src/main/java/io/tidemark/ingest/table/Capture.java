package io.tidemark.ingest.table;

import io.tidemark.common.change.Shard;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.Refusal;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.Product;
import io.tidemark.common.json.ColumnUse;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What every method needs to know about the tables that it captures on one server.
 *
 * @param shape the declared columns that the database holds
 * @param use what the job does with them
 * @param name that of its slot and publication, and the stem of its triggers' names
 */
public record Capture(
        Database database,
        Dialect dialect,
        TableChoice tables,
        TableShape shape,
        ColumnUse use,
        UnreadableValues unreadableValues,
        Startup startup,
        @Nullable String softDeleteColumn,
        String name)
        implements Serializable {
    private static final Pattern NOT_DELETED =
            Pattern.compile("(?i)|0+(\\.0+)?|f|false|n|no|0000-00-00.*");

    public Connection connect() throws SQLException {
        return dialect.connect(database);
    }

    /** Whether this value of the soft-delete column says that its row is deleted. */
    public static boolean marksDeleted(@Nullable String value) {
        return value != null && !NOT_DELETED.matcher(value.strip()).matches();
    }

    public Shard shardOf(TableRef table) {
        String server = database.host() + ":" + database.port();
        return database.product() == Product.MYSQL
                ? new Shard(server, table.namespace(), "", table.name())
                : new Shard(server, database.name(), table.namespace(), table.name());
    }

    public Refusal refusal(String message) {
        return database.refusal(message);
    }

    /** Refuses a method that keeps something in the database, and names those that would do. */
    public Refusal unfitMethod(String cause, String others) {
        return refusal(
                "%s. Use the method %s. If the job has run before, first run 'tidemark capture remove %s', and then start without the saved state."
                        .formatted(cause, others, database.declaredAt().file()));
    }

    /** Refuses to go on, since changes are gone that the saved state has not seen. */
    public Refusal lostChanges(String cause) {
        return refusal(
                cause
                        + (startup == Startup.LATEST
                                ? ". Start without the saved state, into a new topic and target."
                                : ". Start with --resnapshot "
                                        + shape.name()
                                        + ", to read the table again and send what has changed."));
    }
}
