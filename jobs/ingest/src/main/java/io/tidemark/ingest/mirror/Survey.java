package io.tidemark.ingest.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.tidemark.common.error.Causes;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.mirror.MirrorColumn;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.ingest.scan.Connections;
import io.tidemark.ingest.table.CaptureDialect;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.ExactColumn;
import io.tidemark.ingest.table.MirrorScope;
import io.tidemark.ingest.table.SourceColumn;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableRef;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.util.function.ThrowingRunnable;

/** Finds which tables of a whole database can be copied, and why the others cannot. */
public final class Survey {
    /** Refuses unless it can follow all of these tables. */
    public interface Admission {
        void admit(List<SourceTable> tables) throws SQLException;
    }

    /**
     * A table that can be copied.
     *
     * @param columns those that are, which are also its declared ones
     * @param leftOut a sentence for each column that cannot be
     * @param excluded the locators of those in 'exclude-columns', by their names
     */
    public record Found(
            SourceTable table,
            List<ExactColumn> columns,
            List<String> leftOut,
            Map<String, String> excluded) {
        /**
         * The table with its declared columns in the order of a definition that was made from this.
         */
        public SourceTable inOrderOf(MirrorTable definition) {
            List<String> names = SourceTable.names(table.declared());
            return new SourceTable(
                    table.ref(),
                    table.all(),
                    definition.sourceColumns().stream()
                            .map(column -> table.declared().get(names.indexOf(column.name())))
                            .toList(),
                    table.key());
        }
    }

    private final CaptureSpec capture;
    private final MirrorScope scope;
    private final Connection connection;
    private final Map<TableRef, Found> found = new LinkedHashMap<>();
    private final Map<TableRef, String> faults = new LinkedHashMap<>();

    private Survey(CaptureSpec capture, Connection connection) {
        this.capture = capture;
        this.scope = requireNonNull(capture.mirror());
        this.connection = connection;
    }

    /** Of all tables that the capture chooses. */
    public static Survey ofAll(CaptureSpec capture, Connection connection, Admission admission)
            throws SQLException {
        return of(
                capture,
                connection,
                capture.dialect().tables(connection, capture.tables()),
                admission);
    }

    public static Survey of(
            CaptureSpec capture, Connection connection, List<TableRef> tables, Admission admission)
            throws SQLException {
        Survey survey = new Survey(capture, connection);
        for (TableRef table : tables) {
            survey.attempt(table, () -> survey.inspect(table));
        }
        survey.admit(survey.found.values().stream().map(Found::table).toList(), admission);
        return survey;
    }

    /** Those that are neither here nor among the faults are locked or gone just now. */
    public Map<TableRef, Found> found() {
        return found;
    }

    /** Each names its remedy. */
    public Map<TableRef, String> faults() {
        return faults;
    }

    /** A sentence for each table and each column that is left out. */
    public List<String> notes() {
        return Stream.concat(
                        faults.entrySet().stream()
                                .map(
                                        fault ->
                                                "table %s is left out: %s"
                                                        .formatted(
                                                                fault.getKey(), fault.getValue())),
                        found.values().stream().flatMap(table -> table.leftOut.stream()))
                .toList();
    }

    private void attempt(TableRef table, ThrowingRunnable<SQLException> check) throws SQLException {
        try {
            check.run();
        } catch (NonRecoverableException refusal) {
            found.remove(table);
            faults.put(table, capture.database().causeOf(refusal));
        } catch (SQLException e) {
            if (Connections.isLost(e)) {
                throw e;
            }
            found.remove(table);
            if (!capture.dialect().isLockTimeout(e)
                    && !capture.dialect().versions(connection, List.of(table)).isEmpty()) {
                faults.put(table, "cannot read it: " + Causes.describe(e));
            }
        }
    }

    private void inspect(TableRef ref) throws SQLException {
        CaptureDialect dialect = capture.dialect();
        List<ExactColumn> all = dialect.exactColumns(connection, ref);
        List<String> key = dialect.primaryKey(connection, ref);
        List<ExactColumn> copied = new ArrayList<>();
        List<String> leftOut = new ArrayList<>();
        for (ExactColumn column : all) {
            Optional<String> obstacle = obstacleTo(column, key);
            boolean excluded = scope.excludes(ref, column.name());
            if (key.contains(column.name()) && (excluded || obstacle.isPresent())) {
                throw capture.refusal(
                        "its key column '%s' %s. Name the table in 'exclude-tables', or give it another key."
                                .formatted(
                                        column.name(), obstacle.orElse("is in 'exclude-columns'")));
            } else if (!excluded) {
                obstacle.ifPresentOrElse(
                        why ->
                                leftOut.add(
                                        "column '%s' of table %s %s, so it is left out."
                                                .formatted(column.name(), ref, why)),
                        () -> copied.add(column));
            }
        }
        if (copied.isEmpty()) {
            if (dialect.versions(connection, List.of(ref)).isEmpty()) {
                return;
            }
            throw capture.refusal("it has no column to copy. Name it in 'exclude-tables'.");
        } else if (key.isEmpty()
                && Sql.findColumn(
                                MirrorColumn.BAG_KEY.name(),
                                copied.stream().map(ExactColumn::name).toList())
                        .isPresent()) {
            throw capture.refusal(
                    "it has no key, so its copy needs the name '%s' for one. Name that column in 'exclude-columns'."
                            .formatted(MirrorColumn.BAG_KEY.name()));
        }
        List<SourceColumn> declared = copied.stream().map(ExactColumn::column).toList();
        SourceTable table =
                new SourceTable(
                        ref,
                        all.stream().map(ExactColumn::column).toList(),
                        declared,
                        key.stream()
                                .map(
                                        name ->
                                                declared.get(
                                                        SourceTable.names(declared).indexOf(name)))
                                .toList());
        TableChecks checks = new TableChecks(capture, connection);
        checks.demandReadable(table);
        checks.demandAllRows(ref);
        found.put(
                ref,
                new Found(
                        table,
                        copied,
                        leftOut,
                        all.stream()
                                .filter(column -> scope.excludes(ref, column.name()))
                                .collect(toMap(ExactColumn::name, ExactColumn::locator))));
    }

    /** A value that the log lacks is looked up by its row's key. */
    private static Optional<String> obstacleTo(ExactColumn column, List<String> key) {
        if (column.column().type() == null) {
            return Optional.of("is " + column.column().sqlType() + ", which cannot be captured");
        }
        return column.unlogged() && (key.isEmpty() || key.contains(column.name()))
                ? Optional.of("is generated, and not in the log")
                : Optional.empty();
    }

    /** The checks take a few queries for any number of tables, and name only one that fails. */
    private void admit(List<SourceTable> tables, Admission admission) throws SQLException {
        if (tables.size() == 1) {
            attempt(tables.get(0).ref(), () -> admission.admit(tables));
        } else if (!tables.isEmpty()) {
            try {
                admission.admit(tables);
            } catch (NonRecoverableException | SQLException e) {
                if (e instanceof SQLException failure && Connections.isLost(failure)) {
                    throw failure;
                }
                admit(tables.subList(0, tables.size() / 2), admission);
                admit(tables.subList(tables.size() / 2, tables.size()), admission);
            }
        }
    }
}
