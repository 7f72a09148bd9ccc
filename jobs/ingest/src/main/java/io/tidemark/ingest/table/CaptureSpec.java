package io.tidemark.ingest.table;

import io.tidemark.common.change.SourceShard;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.format.ColumnUse;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.DatabaseProduct;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What every method needs to know about the tables that it captures on one server.
 *
 * @param shape the declared columns that the database holds
 * @param use what the job does with them
 * @param name that of its slot and publication, and the stem of its triggers' names
 */
public record CaptureSpec(
        Database database,
        CaptureDialect dialect,
        TableChoice tables,
        TableShape shape,
        ColumnUse use,
        UnreadableValues unreadableValues,
        StartupMode startup,
        @Nullable String softDeleteColumn,
        String name)
        implements Serializable {
    private static final Logger LOG = LoggerFactory.getLogger(CaptureSpec.class);
    private static final Pattern NOT_DELETED =
            Pattern.compile("(?i)|0+(\\.0+)?|f|false|n|no|0000-00-00.*");

    public Connection connect() throws SQLException {
        return dialect.connect(database);
    }

    /** Whether this value of the soft-delete column says that its row is deleted. */
    public static boolean marksDeleted(@Nullable String value) {
        return value != null && !NOT_DELETED.matcher(value.strip()).matches();
    }

    /** Logs a step of this capture, such as the start of its snapshot. */
    public void log(String event) {
        LOG.info("Capture of {} at {}: {}", tables, database, event);
    }

    public SourceShard shardOf(TableRef table) {
        String server = database.host() + ":" + database.port();
        return database.product() == DatabaseProduct.MYSQL
                ? new SourceShard(server, table.namespace(), "", table.name())
                : new SourceShard(server, database.name(), table.namespace(), table.name());
    }

    /**
     * Logs why the table cannot be captured, and returns the error. The message must quote no row.
     */
    public NonRecoverableException refusal(String message) {
        LOG.warn("Cannot capture {} at {}: {}", tables, database, message);
        return database.refusal(message);
    }

    /** Refuses a method that keeps something in the database, and names those that would do. */
    public NonRecoverableException unfitMethod(String cause, String others) {
        return refusal(
                "%s. Use the method %s. If the job has run before, first run 'tidemark capture remove %s', and then start without the saved state."
                        .formatted(cause, others, database.declaredAt().file()));
    }

    /** Refuses to go on, since changes are gone that the saved state has not seen. */
    public NonRecoverableException lostChanges(String cause) {
        return refusal(
                cause
                        + (startup == StartupMode.LATEST
                                ? ". Start without the saved state, into a new topic and target."
                                : ". Start with --resnapshot "
                                        + shape.name()
                                        + ", to read the table again and send what has changed."));
    }
}
