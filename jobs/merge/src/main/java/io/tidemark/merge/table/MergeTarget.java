package io.tidemark.merge.table;

import static java.util.Objects.requireNonNullElse;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.common.mirror.NativeType;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A table that a job writes, as its script declares it.
 *
 * @param writer the job's name, which is its identity in the ledger
 * @param history how long replaced versions and tombstones are kept
 * @param nativeTypes of the columns that come unchanged from a database, by their names
 * @param membership null unless it is the copy of a whole database, or one of its tables
 */
public record MergeTarget(
        Database database,
        TableName table,
        TableShape shape,
        String writer,
        MergeStrategy strategy,
        AppendUpdates updates,
        @Nullable String versionColumn,
        Duration history,
        Duration ledgerHistory,
        @Nullable String eventTimeColumn,
        boolean auditColumns,
        DeletePolicy deletes,
        Map<String, NativeType> nativeTypes,
        @Nullable Membership membership)
        implements Serializable {

    /** The names of the columns that the script declares. */
    public List<String> columns() {
        return shape.rowType().getFieldNames();
    }

    /** What the stage calls them. The tables of a mirror share its columns, by their places. */
    public List<String> stagedColumns() {
        return isMember() ? columnsOfSharedStage(columns().size()) : columns();
    }

    public static List<String> columnsOfSharedStage(int count) {
        return IntStream.range(0, count).mapToObj(place -> "c" + place).toList();
    }

    /**
     * Whether it is no table, but stands for all those of a mirror. Its columns are their stage's.
     */
    public boolean isMirror() {
        return membership != null && membership.mirror().equals(table.table());
    }

    /** Whether it is one table of a mirror. */
    public boolean isMember() {
        return membership != null && !isMirror();
    }

    /** The comment of the table, if we create it. */
    public String comment() {
        return membership == null ? TargetLayout.CREATED : membership.comment();
    }

    /** In MySQL and ClickHouse, the database that holds the table. */
    public String databaseName() {
        return requireNonNullElse(table.schema(), database.name());
    }

    public RowType.RowField field(String column) {
        return shape.rowType().getFields().get(columns().indexOf(column));
    }

    /** What tells the table's rows apart. */
    public List<String> tableKey() {
        if (strategy != MergeStrategy.SNAPSHOT) {
            return shape.keyNames();
        }
        String validFrom = OwnColumn.VALID_FROM.columnName();
        return Stream.concat(shape.keyNames().stream(), Stream.of(validFrom)).toList();
    }

    /** Whether a change that is applied twice leaves two rows. */
    public boolean duplicatesOnReplay() {
        return strategy == MergeStrategy.SNAPSHOT || !shape.hasKey();
    }

    /** Those of our columns without which the strategy does not work. */
    public List<OwnColumn> neededColumns() {
        if (strategy == MergeStrategy.SNAPSHOT) {
            return List.of(
                    OwnColumn.VALID_FROM,
                    OwnColumn.VALID_TO,
                    OwnColumn.END_VERSION,
                    OwnColumn.LOAD_VERSION);
        } else if (updates == AppendUpdates.STORE) {
            return List.of(OwnColumn.OPERATION, OwnColumn.LOAD_SEQUENCE, OwnColumn.LOAD_VERSION);
        } else if (deletes == DeletePolicy.MARK) {
            return List.of(OwnColumn.DELETED_AT);
        }
        // Without transactions, only the load version finds the rows of an unfinished commit.
        return isClickHouse() && duplicatesOnReplay() ? List.of(OwnColumn.LOAD_VERSION) : List.of();
    }

    /** The option's value for whose sake such a column is needed. */
    public String fillerOf(OwnColumn own) {
        return (own == OwnColumn.DELETED_AT ? deletes : strategy).toString();
    }

    /** The needed columns, and the audit columns that the script leaves to us. */
    List<OwnColumn> ownColumns() {
        Set<OwnColumn> columns = new TreeSet<>(neededColumns());
        for (OwnColumn own : OwnColumn.AUDIT) {
            if (auditColumns && Sql.findColumn(own.columnName(), columns()).isEmpty()) {
                columns.add(own);
            }
        }
        return List.copyOf(columns);
    }

    RowType.RowField field(OwnColumn own) {
        LogicalType type =
                own == OwnColumn.EVENT_TIME && eventTimeColumn != null
                        ? field(eventTimeColumn).getType().copy(true)
                        : own.type();
        // Others may write rows without audit columns, which ClickHouse then fills by itself.
        return new RowType.RowField(
                own.columnName(),
                neededColumns().contains(own) || isClickHouse() ? type : type.copy(true));
    }

    /** The columns of a table that we create: the script's, and then ours. */
    public List<RowType.RowField> allColumns() {
        Stream<RowType.RowField> own = ownColumns().stream().map(this::field);
        return Stream.concat(shape.rowType().getFields().stream(), own).toList();
    }

    private boolean isClickHouse() {
        return database.product() == DatabaseProduct.CLICKHOUSE;
    }

    public MergeTarget withVersionColumn(String column) {
        return new MergeTarget(
                database,
                table,
                shape,
                writer,
                strategy,
                updates,
                column,
                history,
                ledgerHistory,
                eventTimeColumn,
                auditColumns,
                deletes,
                nativeTypes,
                membership);
    }

    public MergeTarget inSchema(String schema) {
        return new MergeTarget(
                database,
                new TableName(schema, table.table()),
                shape,
                writer,
                strategy,
                updates,
                versionColumn,
                history,
                ledgerHistory,
                eventTimeColumn,
                auditColumns,
                deletes,
                nativeTypes,
                membership);
    }

    public MergeTarget withNativeTypes(Map<String, NativeType> types) {
        return new MergeTarget(
                database,
                table,
                shape,
                writer,
                strategy,
                updates,
                versionColumn,
                history,
                ledgerHistory,
                eventTimeColumn,
                auditColumns,
                deletes,
                types,
                membership);
    }

    /** Another table with these options, and with its first timestamp as its event time. */
    public MergeTarget forTable(
            String name, TableShape other, Map<String, NativeType> types, Membership in) {
        return new MergeTarget(
                database,
                table.sibling(name),
                other,
                writer,
                strategy,
                updates,
                null,
                history,
                ledgerHistory,
                other.rowType().getFields().stream()
                        .filter(column -> TableShape.isTimestamp(column.getType()))
                        .map(RowType.RowField::getName)
                        .findFirst()
                        .orElse(null),
                auditColumns,
                deletes,
                types,
                in);
    }

    /** An error that stops the job for good. The arguments are those of {@link String#format}. */
    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
    public NonRecoverableException refusal(String format, @Nullable Object... values) {
        return database.refusal(format.formatted(values));
    }

    public String warning(TableName found, String message) {
        return database.declaredAt() + ": table " + found + ": " + message;
    }

    /** Why an older instance of the job stops. */
    public NonRecoverableException fencedOff() {
        return refusal(
                "a newer instance of job '%s' now writes table %s, so this one stops. If they are"
                        + " different jobs, give each its own 'tidemark.name'.",
                writer, table);
    }
}
