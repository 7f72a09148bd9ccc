package io.tidemark.ingest.cdc;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.mirror.MirrorColumn;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.table.TrackedTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where a table's changes have the columns that we need.
 *
 * @param declared for each declared column, its place among the logged ones. Negative if a mirror's
 *     column is not among them
 * @param softDelete negative if the table has no such column
 */
record LoggedColumns(List<Integer> declared, int softDelete) {
    /** Empty if one is missing. */
    static Optional<LoggedColumns> of(CaptureSpec capture, TableRef table, List<String> logged) {
        TrackedTable tracked = capture.tracked();
        if (tracked != null) {
            return of(tracked, capture.shape().key(), logged);
        }
        List<Integer> declared =
                capture.shape().rowType().getFieldNames().stream()
                        .map(column -> placeOf(column, capture, table, logged))
                        .toList();
        String marker = capture.softDeleteColumn();
        int softDelete = marker == null ? -1 : placeOf(marker, capture, table, logged);
        if (!declared.contains(-1) && (marker == null || softDelete >= 0)) {
            return Optional.of(new LoggedColumns(declared, softDelete));
        } else if (capture.startup() == StartupMode.LATEST) {
            throw capture.refusal(
                    "the changes of %s lack a declared column: it was dropped or renamed, or added after them. Correct the declaration, and resume."
                            .formatted(table));
        }
        return Optional.empty();
    }

    /**
     * A change may be older than a rename, or than a column. The oldest column has the first claim
     * to a name.
     */
    private static Optional<LoggedColumns> of(
            TrackedTable tracked, List<Integer> key, List<String> logged) {
        List<Integer> places = new ArrayList<>();
        for (MirrorColumn column : tracked.table().sourceColumns()) {
            places.add(
                    Stream.concat(
                                    Stream.of(column.name()),
                                    tracked.traceOf(column).formerNames().stream())
                            .map(logged::indexOf)
                            .filter(place -> place >= 0 && !places.contains(place))
                            .findFirst()
                            .orElse(-1));
        }
        return key.stream().anyMatch(column -> places.get(column) < 0)
                ? Optional.empty()
                : Optional.of(new LoggedColumns(places, -1));
    }

    private static int placeOf(
            String column, CaptureSpec capture, TableRef table, List<String> logged) {
        return Sql.findColumn(column, logged)
                .map(logged::indexOf)
                .orElseGet(() -> formerPlace(column, capture, table, logged));
    }

    /** After the script has followed a rename, the log may still hold changes from before it. */
    private static int formerPlace(
            String column, CaptureSpec capture, TableRef table, List<String> logged) {
        try (Connection connection = capture.connect()) {
            List<String> now = SourceTable.names(capture.dialect().columns(connection, table));
            return Sql.findColumn(column, now)
                    .map(now::indexOf)
                    .filter(place -> place < logged.size() && !now.contains(logged.get(place)))
                    .orElse(-1);
        } catch (SQLException e) {
            throw new IllegalStateException("Cannot read the columns of " + table + ".", e);
        }
    }
}
