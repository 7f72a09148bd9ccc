package io.tidemark.merge.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.jdbc.DialectStatements;
import io.tidemark.merge.jdbc.StagePacks;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.table.ColumnMapping;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.TypeFamily;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.jspecify.annotations.Nullable;

/** The merge in PostgreSQL's SQL. The stage is loaded by {@code COPY}. */
public record PostgresStatements() implements DialectStatements {
    /**
     * The SQLSTATE classes of a fault in a row: data, constraint, size limit, and a trigger's
     * RAISE.
     */
    private static final Pattern ROW_FAULT = Pattern.compile("(21|22|23|54|P0)...");

    @Override
    public void load(
            Connection connection,
            TableName stage,
            String columns,
            String attempt,
            List<StagedChange> changes,
            MergeTarget target)
            throws SQLException {
        StringBuilder lines = new StringBuilder();
        for (StagedChange change : changes) {
            for (Object value : refusedIfNul(change, target).values(attempt)) {
                append(value, lines);
                lines.append('\t');
            }
            lines.setCharAt(lines.length() - 1, '\n');
        }
        byte[] bytes = lines.toString().getBytes(UTF_8);
        PostgresTransactions.copy(
                connection, "COPY " + stage.sql() + " (" + columns + ") FROM STDIN", bytes);
    }

    /** The stage cannot hold the character either, so the merge would not notice it. */
    private static StagedChange refusedIfNul(StagedChange change, MergeTarget target) {
        boolean keyAlone = change.deleted() && target.shape().hasKey();
        for (int i = 0; i < change.cells().size(); i++) {
            String cell = change.cells().get(i);
            if (cell != null
                    && cell.indexOf('\0') >= 0
                    && (!keyAlone || target.shape().key().contains(i))) {
                return change.refused(
                        "column '"
                                + target.columns().get(i)
                                + "' holds a NUL character, which PostgreSQL cannot store");
            }
        }
        return change;
    }

    private static void append(@Nullable Object value, StringBuilder line) {
        if (!(value instanceof String text)) {
            line.append(value == null ? "\\N" : value);
            return;
        }
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            switch (c) {
                case '\\' -> line.append("\\\\");
                case '\t' -> line.append("\\t");
                case '\n' -> line.append("\\n");
                case '\r' -> line.append("\\r");
                case '\0' -> line.append("\\\\u0000");
                default -> line.append(c);
            }
        }
    }

    @Override
    public Optional<StagePacks> packs() {
        return Optional.of(new PostgresPacks());
    }

    @Override
    public String raiseEpoch(TableName writers) {
        return "INSERT INTO "
                + writers.sql()
                + " AS w VALUES (?, ?, 1) ON CONFLICT (target, writer) DO UPDATE SET epoch ="
                + " w.epoch + 1";
    }

    /** A deferred constraint would fail the whole commit, and not its row. */
    @Override
    public List<String> beforeCommit() {
        return List.of("SET CONSTRAINTS ALL IMMEDIATE");
    }

    @Override
    public List<String> beforeExactValues() {
        return List.of("SET LOCAL lc_monetary = 'C'; SET LOCAL IntervalStyle = 'postgres'");
    }

    @Override
    public List<String> afterCommit() {
        return List.of();
    }

    /** The statistics know nothing of this commit's rows, and may call a large table small. */
    @Override
    public List<String> beforeSmallAttempts() {
        return List.of("SET LOCAL enable_seqscan = off");
    }

    @Override
    public String value(String text, ColumnMapping.Copy copy) {
        if (copy.field().getType().is(LogicalTypeFamily.BINARY_STRING)) {
            return "decode(" + text + ", 'base64')";
        }
        if (copy.field().getType().is(LogicalTypeRoot.BOOLEAN)
                && copy.column().family() == TypeFamily.NUMBER) {
            return "CAST(" + text + " = 'true' AS int)";
        }
        if (copy.field().getType().is(LogicalTypeRoot.ARRAY) && copy.column().isArray()) {
            return "CASE WHEN %1$s IS NOT NULL THEN CAST(ARRAY(SELECT json_array_elements_text(CAST(%1$s AS json))) AS %2$s) END"
                    .formatted(text, copy.column().type());
        }
        // An index serves only comparisons in its own collation, whatever the stage's is.
        String[] type = copy.column().type().split(" COLLATE ", 2);
        String cast = "CAST(" + text + " AS " + type[0] + ")";
        if (type.length > 1) {
            return cast + " COLLATE " + type[1];
        }
        return copy.column().family() == TypeFamily.TEXT ? cast + " COLLATE \"default\"" : cast;
    }

    @Override
    public String comparable(String text, ColumnMapping.Copy copy) {
        return value(text, copy);
    }

    @Override
    public String now() {
        return "now()";
    }

    @Override
    public String fromMicros(String micros) {
        return "(timestamptz 'epoch' + " + micros + " * interval '1 microsecond')";
    }

    @Override
    public String toMicros(String time) {
        return "CAST(extract(epoch FROM " + time + ") * 1000000 AS bigint)";
    }

    /** The stage's statistics are never fresh, so the planner is left no choice. */
    @Override
    public String lookUp(TableName stage, String condition) {
        return "CROSS JOIN LATERAL (SELECT * FROM %s s WHERE %s OFFSET 0) s"
                .formatted(stage.sql(), condition);
    }

    @Override
    public Optional<String> lastOfEachKey(List<String> key, String staged) {
        return Optional.of(
                "(SELECT DISTINCT ON (%1$s) * FROM %2$s ORDER BY %1$s, tidemark_sequence DESC) s"
                        .formatted(String.join(", ", key), staged));
    }

    @Override
    public String insert(TableName table, Map<String, String> values, String source) {
        String columns = String.join(", ", values.keySet());
        return "INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM %s"
                .formatted(table.sql(), columns, String.join(", ", values.values()), source);
    }

    @Override
    public String delete(TableName table, String source, String condition) {
        return "DELETE FROM %s t USING %s WHERE %s".formatted(table.sql(), source, condition);
    }

    @Override
    public String update(
            TableName table, Map<String, String> values, String source, String condition) {
        String assignments =
                values.entrySet().stream()
                        .map(value -> value.getKey() + " = " + value.getValue())
                        .collect(joining(", "));
        return "UPDATE %s t SET %s FROM %s WHERE %s"
                .formatted(table.sql(), assignments, source, condition);
    }

    @Override
    public List<String> write(
            TableName table,
            Map<String, String> values,
            String source,
            List<String> key,
            String sameKey,
            boolean overwrite) {
        String updates =
                values.keySet().stream()
                        .filter(column -> overwrite && !key.contains(column))
                        .map(column -> column + " = EXCLUDED." + column)
                        .collect(joining(", "));
        String action = updates.isEmpty() ? "NOTHING" : "UPDATE SET " + updates;
        String insert = insert(table, values, source);
        return List.of(insert + " ON CONFLICT (" + String.join(", ", key) + ") DO " + action);
    }

    @Override
    public String empty(String table) {
        return "TRUNCATE " + table;
    }

    @Override
    public boolean isRowFault(SQLException failure) {
        return ROW_FAULT.matcher(String.valueOf(failure.getSQLState())).matches();
    }
}
