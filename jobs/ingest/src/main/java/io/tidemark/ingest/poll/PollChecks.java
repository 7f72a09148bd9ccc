package io.tidemark.ingest.poll;

import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.CaptureMethod;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableRef;
import io.tidemark.ingest.table.Triggers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Checks what a polling method or a trigger needs, beside the {@link TableChecks}. */
final class PollChecks {
    private final CaptureSpec capture;
    private final PollSpec polling;
    private final CaptureDialect dialect;
    private final Connection connection;
    private final TableChecks checks;

    PollChecks(CaptureSpec capture, PollSpec polling, Connection connection) {
        this.capture = capture;
        this.polling = polling;
        this.dialect = capture.dialect();
        this.connection = connection;
        this.checks = new TableChecks(capture, connection);
    }

    List<SourceTable> checkAll() throws SQLException {
        List<SourceTable> tables = checks.checkAll();
        for (SourceTable table : tables) {
            checks.demandAllRows(table.ref());
        }
        if (capture.startup() == StartupMode.SNAPSHOT) {
            return tables;
        }
        checks.demandMonitoring();
        if (polling.method() == CaptureMethod.TRIGGER) {
            checks.demandNoChildren(
                    tables.stream().map(SourceTable::ref).toList(), CaptureMethod.TRIGGER);
        }
        for (SourceTable table : tables) {
            if (polling.column() != null) {
                checkWatched(table, checks.column(table, polling.column()));
            } else {
                demandRollback(table.ref());
                checkLog(new TriggerLog(capture, table));
            }
        }
        return tables;
    }

    private void checkWatched(SourceTable table, SourceColumn column) throws SQLException {
        boolean time = column.is(LogicalTypeFamily.TIMESTAMP);
        String needed =
                switch (polling.method()) {
                    case TIMESTAMP ->
                            time || column.isWholeNumber()
                                    ? null
                                    : "a timestamp, or a whole number that counts time";
                    case FLAG ->
                            column.isWholeNumber()
                                            || column.is(LogicalTypeRoot.BOOLEAN)
                                            || column.is(LogicalTypeRoot.VARCHAR)
                                    ? null
                                    : "a boolean, a whole number or text";
                    default -> column.isWholeNumber() ? null : "a whole number";
                };
        if (needed != null) {
            throw capture.refusal(
                    "column '%s' of table %s is %s, but method '%s' needs %s. Name another 'cursor-column'."
                            .formatted(
                                    column.name(),
                                    table.ref(),
                                    column.sqlType(),
                                    polling.method(),
                                    needed));
        }
        String sql = dialect.sql(table.ref());
        String name = dialect.quote(column.name());
        checks.demandGrant(
                "SELECT " + name + " FROM " + sql + " LIMIT 0",
                "read table " + table.ref(),
                "SELECT ON " + sql);
        if (polling.method() == CaptureMethod.FLAG) {
            if (!column.is(LogicalTypeRoot.VARCHAR)
                    && !(polling.flagPending() + " " + polling.flagDone())
                            .matches("-?\\d+ -?\\d+")) {
                throw capture.refusal(
                        "column '%s' of table %s is %s. Give 'flag-pending' and 'flag-done' as numbers, with 1 for true."
                                .formatted(column.name(), table.ref(), column.sqlType()));
            }
            checks.demandGrant(
                    "EXPLAIN UPDATE " + sql + " SET " + name + " = " + name + " WHERE 1 = 0",
                    "reset the flags of table " + table.ref(),
                    "UPDATE ON " + sql);
        }
    }

    private void demandRollback(TableRef table) throws SQLException {
        Optional<String> engine = dialect.engineWithoutRollback(connection, table);
        if (engine.isPresent()) {
            throw capture.refusal(
                    "table %s is stored by %s, so a rollback or a failed statement would keep its changes and undo their entries in the trigger log. Run ALTER TABLE %s ENGINE = InnoDB; or use another 'method'."
                            .formatted(table, engine.get(), dialect.sql(table)));
        }
    }

    private void checkLog(TriggerLog log) throws SQLException {
        if (dialect.triggers().comment(connection, log.ref()).isPresent()) {
            Optional<String> alteration = log.alteration(connection);
            if (alteration.isPresent()) {
                throw capture.refusal(
                        "the triggers on table %s or their log %s are not as they were installed: %s. Run 'tidemark capture install %s', or add --print for an administrator; the job then resumes, and compares all rows."
                                .formatted(
                                        log.table().ref(),
                                        log.ref(),
                                        alteration.get(),
                                        capture.database().declaredAt().file()));
            }
            checks.demandAllRows(log.ref());
            checks.demandGrant(
                    "EXPLAIN DELETE FROM " + log.sql() + " WHERE " + Triggers.ID + " < 0",
                    "read and prune the trigger log " + log.ref(),
                    log.privileges());
        }
    }

    void advise(SourceTable table, Consumer<String> warnings) throws SQLException {
        checks.advise(table, warnings);
        if (capture.startup() == StartupMode.SNAPSHOT) {
            return;
        }
        boolean compares = capture.auditPauseMs(polling.method(), 0) != Long.MAX_VALUE;
        if (polling.column() != null) {
            adviseIndex(table, checks.column(table, polling.column()), warnings);
        } else if (!compares && dialect.hasHiddenCascade(connection, table.ref())) {
            warnings.accept(
                    "a foreign key changes rows of table %s without firing its triggers. Set 'compare-interval' to find those changes."
                            .formatted(table.ref()));
        }
        if (!compares && polling.method() == CaptureMethod.ID) {
            warnings.accept(
                    "method 'id' sees only the inserts into table %s, and only if their ids are drawn one by one. Set 'compare-interval' to find all other changes too."
                            .formatted(table.ref()));
        }
        if (dialect.isReplica(connection)) {
            warnings.accept(
                    "%s is a replica, which does not know of the writers' open transactions. Poll their server, or set 'overlap' above their longest transaction plus the replica's lag."
                            .formatted(capture.database()));
        }
    }

    private void adviseIndex(SourceTable table, SourceColumn column, Consumer<String> warnings)
            throws SQLException {
        if (!dialect.isIndexed(connection, table.ref(), column.name())) {
            warnings.accept(
                    "column '%s' has no index, so each poll reads all of table %s. Run CREATE INDEX %s ON %s (%s);"
                            .formatted(
                                    column.name(),
                                    table.ref(),
                                    dialect.quote(table.ref().name() + "_" + column.name()),
                                    dialect.sql(table.ref()),
                                    dialect.list(
                                            Stream.concat(Stream.of(column), table.key().stream())
                                                    .distinct()
                                                    .toList())));
        }
    }
}
