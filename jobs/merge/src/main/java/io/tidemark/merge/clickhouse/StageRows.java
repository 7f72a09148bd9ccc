package io.tidemark.merge.clickhouse;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.store.StageWriter;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.StagedChange;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The stage in ClickHouse. Each batch is a partition, which can be dropped at no cost. */
record StageRows(ClickHouseSession session, TableName table, List<String> columns)
        implements StageWriter {
    /** {@link StagedChange#COLUMNS}, and the partition. */
    static final List<String> OWN_DEFINITIONS =
            List.of(
                    "tidemark_attempt String",
                    "tidemark_sequence Int64",
                    "tidemark_deleted Int64",
                    "tidemark_process_ms Int64",
                    "tidemark_commit_ms Int64",
                    "tidemark_operation String",
                    "tidemark_refusal Nullable(String)",
                    "tidemark_batch String");

    private static final ValueType TEXT = new ValueType.Utf8Text();
    private static final ValueType INT64 = new ValueType.Int64();
    private static final ValueType OPTIONAL_TEXT = new ValueType.OrNull(TEXT);
    private static final List<ValueType> OWN_TYPES =
            List.of(TEXT, INT64, INT64, INT64, INT64, TEXT, OPTIONAL_TEXT);

    @Override
    public void load(UUID attempt, long batchStart, List<StagedChange> changes)
            throws SQLException {
        String id = attempt.toString();
        String batch = partition(attempt, batchStart);
        List<List<@Nullable Object>> rows = new ArrayList<>(changes.size());
        for (StagedChange change : changes) {
            List<@Nullable Object> row = change.values(id);
            row.add(batch);
            rows.add(row);
        }
        session.insert(
                table,
                Stream.concat(names().stream(), Stream.of("tidemark_batch")).toList(),
                Stream.concat(types().stream(), Stream.of(TEXT)).toList(),
                rows);
    }

    /** In their order. */
    List<StagedChange> read(StagedBatch rows) throws SQLException {
        List<StagedChange> changes = new ArrayList<>();
        String selection =
                "%s FROM %s WHERE %s ORDER BY tidemark_sequence"
                        .formatted(
                                session.quoteAll(names()), session.name(table), rows.condition());
        for (List<@Nullable Object> row : session.read(selection, types())) {
            List<@Nullable String> cells = new ArrayList<>(columns.size());
            row.subList(OWN_TYPES.size(), row.size()).forEach(cell -> cells.add((String) cell));
            changes.add(
                    new StagedChange(
                            number(row, 1),
                            number(row, 2) == 1,
                            number(row, 3),
                            number(row, 4),
                            (String) requireNonNull(row.get(5)),
                            (String) row.get(6),
                            cells));
        }
        return changes;
    }

    /** The size of the values of these rows. */
    long bytesOf(StagedBatch rows) throws SQLException {
        String lengths =
                columns.stream()
                        .map(column -> "length(ifNull(" + session.quote(column) + ", ''))")
                        .collect(joining(", "));
        return session.number(
                "SELECT sum(arraySum([%s])) FROM %s WHERE %s"
                        .formatted(lengths, session.name(table), rows.condition()));
    }

    private static long number(List<@Nullable Object> row, int place) {
        return (long) requireNonNull(row.get(place));
    }

    void drop(StagedBatch batch) throws SQLException {
        drop(partition(batch.attempt(), batch.firstSequence()));
    }

    void dropAllBut(Set<UUID> attempts) throws SQLException {
        String query =
                "SELECT DISTINCT tidemark_attempt, tidemark_batch FROM " + session.name(table);
        for (List<@Nullable String> batch : session.query(query)) {
            if (!attempts.contains(UUID.fromString(requireNonNull(batch.get(0))))) {
                drop(requireNonNull(batch.get(1)));
            }
        }
    }

    private void drop(String partition) throws SQLException {
        session.execute("ALTER TABLE " + session.name(table) + " DROP PARTITION ?", partition);
    }

    private static String partition(UUID attempt, long batchStart) {
        return attempt + "/" + batchStart;
    }

    private List<String> names() {
        return Stream.concat(StagedChange.COLUMNS.stream(), columns.stream()).toList();
    }

    private List<ValueType> types() {
        return Stream.concat(OWN_TYPES.stream(), columns.stream().map(column -> OPTIONAL_TEXT))
                .toList();
    }

    @Override
    public void close() {}
}
