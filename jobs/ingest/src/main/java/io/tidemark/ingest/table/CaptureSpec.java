package io.tidemark.ingest.table;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.SourceShard;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.format.ColumnUse;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.mirror.MirrorTable;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What every method needs to know about the tables that it captures on one server.
 *
 * @param shape the declared columns that the database holds
 * @param use what the job does with them
 * @param name the stem of its triggers' names
 * @param logName that of the slot and the publication, which the job's tables in one database share
 * @param compareInterval null for the method's own pace, and zero for never
 * @param mirror null unless it is a whole database, or one of its tables
 * @param tracked null unless it is such a table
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
        String name,
        String logName,
        @Nullable Duration compareInterval,
        DroppedPartitions droppedPartitions,
        @Nullable MirrorScope mirror,
        @Nullable TrackedTable tracked)
        implements Serializable {
    private static final Logger LOG = LoggerFactory.getLogger(CaptureSpec.class);
    private static final Pattern NOT_DELETED =
            Pattern.compile("(?i)|0+(\\.0+)?|f|false|n|no|0000-00-00.*");

    public Connection connect() throws SQLException {
        return dialect.connect(onHost(chooseHost()));
    }

    public Database onHost(int host) {
        return database.onEachHost().get(host);
    }

    /**
     * Which of the URL's hosts to use: the first that answers and is no replica, or else the first
     * that answers.
     */
    public int chooseHost() throws SQLException {
        List<Database> hosts = database.onEachHost();
        if (hosts.size() == 1) {
            return 0;
        }
        int replica = -1;
        SQLException failure = null;
        for (int i = 0; i < hosts.size(); i++) {
            try (Connection connection = dialect.connect(hosts.get(i))) {
                if (!dialect.isReplica(connection)) {
                    return i;
                }
                replica = replica < 0 ? i : replica;
            } catch (SQLException e) {
                failure = e;
            }
        }
        if (replica < 0) {
            throw requireNonNull(failure);
        }
        return replica;
    }

    public CaptureSpec withCompareInterval(@Nullable Duration interval) {
        return new CaptureSpec(
                database,
                dialect,
                tables,
                shape,
                use,
                unreadableValues,
                startup,
                softDeleteColumn,
                name,
                logName,
                interval,
                droppedPartitions,
                mirror,
                tracked);
    }

    /** The same, with {@code startup} = {@code snapshot}. */
    public CaptureSpec readOnce() {
        return new CaptureSpec(
                database,
                dialect,
                tables,
                shape,
                use,
                unreadableValues,
                StartupMode.SNAPSHOT,
                softDeleteColumn,
                name,
                logName,
                compareInterval,
                droppedPartitions,
                mirror,
                tracked);
    }

    /**
     * The capture of one of this whole database's tables. One that is left out has no definition.
     */
    public CaptureSpec ofTable(TableRef table, @Nullable TrackedTable definition) {
        String shown = requireNonNull(mirror).database() + "." + table.name();
        TableShape own = new TableShape(shown, RowType.of(), List.of());
        if (definition != null) {
            MirrorTable all = definition.table();
            TableShape ofSource = TableShape.of(all.withColumns(all.sourceColumns()));
            own =
                    new TableShape(
                            shown, ofSource.rowType(), all.isBag() ? List.of() : ofSource.key());
        }
        return new CaptureSpec(
                database,
                dialect,
                tables,
                own,
                use,
                unreadableValues,
                startup,
                null,
                name,
                logName,
                compareInterval,
                droppedPartitions,
                mirror,
                definition);
    }

    /** The pause before the next audit, after a scan whose queries took so long. */
    public long auditPauseMs(CaptureMethod method, long tookMs) {
        if (compareInterval != null) {
            return compareInterval.isZero() ? Long.MAX_VALUE : compareInterval.toMillis();
        }
        return switch (method) {
            case LOG, TRIGGER -> Math.max(Duration.ofHours(1).toMillis(), 99 * tookMs);
            case TIMESTAMP, FLAG -> Math.max(Duration.ofMinutes(1).toMillis(), 19 * tookMs);
            // Versions that count for each row are no cursor, so only audits see them change.
            case VERSION -> Math.max(Duration.ofSeconds(10).toMillis(), 19 * tookMs);
            case ID -> Long.MAX_VALUE;
        };
    }

    /** Whether this value of the soft-delete column says that its row is deleted. */
    public static boolean marksDeleted(@Nullable String value) {
        return value != null && !NOT_DELETED.matcher(value.strip()).matches();
    }

    /** Logs a step of this capture, such as the start of its snapshot. */
    public void log(String event) {
        LOG.info(
                "Capture of {} at {}: {}",
                mirror == null ? tables : "database " + mirror.database(),
                database,
                event);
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
        if (mirror != null) {
            return refusal(
                    "%s. Name it in 'exclude-tables', and copy it alone by the method %s."
                            .formatted(cause, others));
        }
        return refusal(
                "%s. Use the method %s. If the job has run before, first run 'tidemark capture remove %s', and then start without the saved state."
                        .formatted(cause, others, database.declaredAt().file()));
    }

    /** Refuses what no scan can heal, since it could not tell which rows are to go. */
    public NonRecoverableException lostChanges(String cause) {
        return refusal(
                cause
                        + ". Start with --resnapshot "
                        + shape.name()
                        + (startup == StartupMode.LATEST
                                ? ", to read all rows, also those that 'latest' has left out."
                                : ", to read the table again and send what has changed."));
    }
}
