package io.tidemark.ingest.cdc;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.ingest.follow.FollowerHost;
import io.tidemark.ingest.scan.KeysetScan;
import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads from the table the large values that PostgreSQL leaves out of the log when an update has
 * not touched them. Such a value may be newer than the update, and then the change that set it
 * follows.
 */
final class UnloggedValues {
    private static final long PAUSE_AFTER_FAILURE_MS = 5_000;

    private final DatabaseLog log;
    private final FollowerHost host;
    private final IdentityHashMap<CaptureSpec, List<SourceTable>> reviewed;
    private final Map<TableRef, Long> failedMs = new HashMap<>();
    private long visibleId = -1;

    UnloggedValues(
            DatabaseLog log,
            FollowerHost host,
            IdentityHashMap<CaptureSpec, List<SourceTable>> reviewed) {
        this.log = log;
        this.host = host;
        this.reviewed = reviewed;
    }

    /**
     * Empty if the change is to be dropped: the row is gone, and its delete follows, or a scan
     * does.
     *
     * @param member the same as {@code capture}, or the whole database of which that is one table
     * @param columns places among the declared ones
     */
    Optional<List<@Nullable String>> lookUp(
            CaptureSpec member,
            CaptureSpec capture,
            TableRef ref,
            List<String> key,
            List<Integer> columns,
            long transactionId)
            throws SQLException {
        Optional<SourceTable> table =
                reviewed.getOrDefault(member, List.of()).stream()
                        .filter(
                                known ->
                                        known.ref().equals(ref)
                                                && (capture.tracked() == null
                                                        || SourceTable.names(known.declared())
                                                                .equals(
                                                                        capture.shape()
                                                                                .rowType()
                                                                                .getFieldNames())))
                        .findFirst();
        if (table.isPresent()
                && capture.shape().hasKey()
                && System.currentTimeMillis()
                        > failedMs.getOrDefault(ref, 0L) + PAUSE_AFTER_FAILURE_MS) {
            if (transactionId != visibleId) {
                log.awaitVisible(capture, transactionId);
                visibleId = transactionId;
            }
            Connection connection = host.connections().of(capture);
            try {
                Optional<List<@Nullable String>> found =
                        Sql.first(
                                connection,
                                query(capture, table.get(), columns),
                                Sql::cells,
                                key.toArray());
                if (found.isPresent() || !capture.dialect().hidesRows(connection, ref)) {
                    return found;
                }
            } catch (SQLException e) {
                // With 'startup' = 'latest' no scan could make up for it, so the log is read again.
                if (connection.isClosed() || capture.startup() == StartupMode.LATEST) {
                    throw e;
                }
            }
            failedMs.put(ref, System.currentTimeMillis());
        }
        host.lose(
                capture,
                ref,
                "a large value was not in the log, and could not be read from the table");
        return Optional.empty();
    }

    private static String query(CaptureSpec capture, SourceTable table, List<Integer> columns) {
        CaptureDialect dialect = capture.dialect();
        return "SELECT %s FROM %s t WHERE %s"
                .formatted(
                        columns.stream()
                                .map(
                                        place ->
                                                KeysetScan.Term.of(
                                                                "t",
                                                                table.declared().get(place),
                                                                dialect)
                                                        .select())
                                .collect(joining(", ")),
                        dialect.sql(table.ref()),
                        capture.shape().key().stream()
                                .map(table.declared()::get)
                                .map(column -> dialect.quote(column.name()) + " = " + column.bind())
                                .collect(joining(" AND ")));
    }
}
