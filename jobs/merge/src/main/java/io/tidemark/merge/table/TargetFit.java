package io.tidemark.merge.table;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/** Refuses a table that cannot take the script's rows, and names the column. */
public final class TargetFit {
    /** What a user would run in this database. */
    public interface Remedies {
        String addColumn(TableName table, RowType.RowField column);

        /** The end of a sentence that starts with "Fix the script, or". */
        String addKey(TableName table, List<String> key);
    }

    private final MergeTarget target;
    private final TargetLayout table;
    private final Remedies remedies;

    private TargetFit(MergeTarget target, TargetLayout table, Remedies remedies) {
        this.target = target;
        this.table = table;
        this.remedies = remedies;
    }

    /** Gives the statements that add the script's new columns, if the table is one of ours. */
    public static List<String> check(MergeTarget target, TargetLayout table, Remedies remedies) {
        TargetFit fit = new TargetFit(target, table, remedies);
        List<String> additions = fit.checkScriptColumns();
        additions.addAll(fit.checkOwnColumns());
        fit.checkRequiredColumns();
        if (target.shape().hasKey()) {
            fit.checkKey();
        }
        return additions;
    }

    /** Warns of key columns that round. It is no error: the values may be whole anyway. */
    public static List<String> warnings(ColumnMapping mapping) {
        return Stream.concat(mapping.key().stream(), Stream.ofNullable(mapping.version()))
                .filter(copy -> copy.column().digits() < digitsOf(copy.field().getType()))
                .map(TargetFit::roundingWarning)
                .toList();
    }

    private static String roundingWarning(ColumnMapping.Copy copy) {
        String declared = copy.field().getType().copy(true).asSummaryString();
        return ("column '%s' is %s, which rounds the script's %s, so keys or versions that differ"
                        + " only in what it drops count as one. If they can, widen it.")
                .formatted(copy.column().name(), copy.column().type(), declared);
    }

    private static int digitsOf(LogicalType type) {
        return switch (type.getTypeRoot()) {
            case DECIMAL -> LogicalTypeChecks.getScale(type);
            case TIME_WITHOUT_TIME_ZONE,
                    TIMESTAMP_WITHOUT_TIME_ZONE,
                    TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                    LogicalTypeChecks.getPrecision(type);
            default -> TargetColumn.NO_TIME;
        };
    }

    private List<String> checkScriptColumns() {
        List<String> additions = new ArrayList<>();
        for (RowType.RowField field : target.shape().rowType().getFields()) {
            TargetColumn column = table.find(field.getName()).orElse(null);
            if (column != null) {
                checkScriptColumn(field, column);
            } else if (table.comment().equals(TargetLayout.CREATED)
                    && field.getType().isNullable()) {
                additions.add(remedies.addColumn(table.name(), field));
            } else {
                throw target.refusal(
                        "table %s has no column '%s'. Fix the script, or run %s;",
                        table.name(), field.getName(), remedies.addColumn(table.name(), field));
            }
        }
        return additions;
    }

    private void checkScriptColumn(RowType.RowField field, TargetColumn column) {
        TypeFamily family = TypeFamily.of(field.getType()).orElseThrow();
        if (column.computed()) {
            throw unfit(column, "which the database computes. Leave it out of the script.");
        } else if (!family.mayGoInto(column.family())) {
            throw unfit(
                    column,
                    "which cannot hold the script's "
                            + field.getType().copy(true).asSummaryString()
                            + ". Change the type on one side.");
        } else if (field.getName().equals(target.versionColumn())
                && family == TypeFamily.NUMBER
                && column.family() != TypeFamily.NUMBER) {
            throw unfit(
                    column,
                    "in which version 10 would be lower than version 9. Give it a type of"
                            + " numbers.");
        }
    }

    private List<String> checkOwnColumns() {
        List<String> additions = new ArrayList<>();
        for (OwnColumn own : target.ownColumns()) {
            TargetColumn column = table.find(own.columnName()).orElse(null);
            boolean needed = target.neededColumns().contains(own);
            if (column == null && own == OwnColumn.DELETED_AT && table.isOurs()) {
                additions.add(remedies.addColumn(table.name(), target.field(own)));
            } else if (column == null && needed) {
                String remedy = remedies.addColumn(table.name(), target.field(own));
                throw target.refusal(
                        "table %s has no column '%s', which '%s' fills. Name a new table, or run"
                                + " %s;",
                        table.name(), own.columnName(), target.fillerOf(own), remedy);
            } else if (column != null && (column.computed() || !holds(column, own))) {
                String type = own.type().copy(true).asSummaryString();
                String remedy = column.computed() ? "Make it a plain column" : "Change its type";
                String ending = needed ? "." : ", or set 'audit-columns' to 'false'.";
                throw unfit(column, "but we fill it with " + type + ". " + remedy + ending);
            }
        }
        return additions;
    }

    private static boolean holds(TargetColumn column, OwnColumn own) {
        TypeFamily family = TypeFamily.of(own.type()).orElseThrow();
        return switch (own) {
            // Two versions of a row may be one microsecond apart.
            case VALID_FROM, VALID_TO -> column.holdsMicroseconds();
            case LOAD_VERSION, END_VERSION -> column.family() == family;
            default -> family.mayGoInto(column.family());
        };
    }

    private void checkRequiredColumns() {
        List<String> filled = new ArrayList<>(target.columns());
        target.ownColumns().stream()
                .filter(own -> own != OwnColumn.EVENT_TIME || target.eventTimeColumn() != null)
                .forEach(own -> filled.add(own.columnName()));
        for (TargetColumn column : table.columns()) {
            if (column.required() && Sql.findColumn(column.name(), filled).isEmpty()) {
                throw target.refusal(
                        "column '%s' of table %s is NOT NULL and has no default, so every row would"
                                + " be refused. Declare and fill it, or give it a default.",
                        column.name(), table.name());
            }
        }
    }

    private void checkKey() {
        List<String> key = namesInTable(target.tableKey());
        if (target.strategy() == MergeStrategy.SNAPSHOT
                && table.uniqueKeys().stream()
                        .anyMatch(namesInTable(target.shape().keyNames())::containsAll)) {
            throw refusal(
                    "takes only one row of each key, but 'snapshot' keeps many. Add valid_from to"
                            + " its key, or name a new table.");
        } else if (!table.uniqueKeys().contains(Set.copyOf(key))) {
            throw refusal(
                    "does not have the script's key. Fix the script, or "
                            + remedies.addKey(table.name(), key));
        }
    }

    private List<String> namesInTable(List<String> declared) {
        return declared.stream().map(name -> table.find(name).orElseThrow().name()).toList();
    }

    private NonRecoverableException unfit(TargetColumn column, String why) {
        return refusal("has column '" + column.name() + "' as " + column.type() + ", " + why);
    }

    private NonRecoverableException refusal(String aboutTable) {
        return target.refusal("table %s %s", table.name(), aboutTable);
    }
}
