package io.tidemark.merge.store;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.tidemark.common.jdbc.TableName;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * What the stage holds of some changes.
 *
 * @param nullKeyColumns the positions in the key at which any of them has NULL
 */
public record StagedCount(long rows, Set<Integer> nullKeyColumns) {
    public static StagedCount withoutNullKeys(long rows) {
        return new StagedCount(rows, Set.of());
    }

    /** Counts the rows of a stage that meet a condition. */
    public static StagedCount of(
            TargetSession session, TableName stage, List<String> key, String condition)
            throws SQLException {
        String keyCounts =
                key.stream()
                        .map(column -> ", count(" + session.quote(column) + ")")
                        .collect(joining());
        List<@Nullable String> counts =
                session.query(
                                "SELECT count(*)"
                                        + keyCounts
                                        + " FROM "
                                        + session.name(stage)
                                        + " WHERE "
                                        + condition)
                        .get(0);
        String all = requireNonNull(counts.get(0));
        return new StagedCount(
                Long.parseLong(all),
                IntStream.range(0, key.size())
                        .filter(column -> !all.equals(counts.get(column + 1)))
                        .boxed()
                        .collect(toSet()));
    }

    public StagedCount plus(StagedCount other) {
        Set<Integer> columns = new TreeSet<>(nullKeyColumns);
        columns.addAll(other.nullKeyColumns);
        return new StagedCount(rows + other.rows, columns);
    }
}
