package io.tidemark.merge.jdbc;

import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.table.ColumnMapping;
import io.tidemark.merge.table.MergeTarget;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The SQL of a merge in which the databases differ. The target has the alias {@code t}. */
public interface DialectStatements extends Serializable {
    /** Loads rows by the fastest way, with a value for each of the quoted columns. */
    void load(
            Connection connection,
            TableName stage,
            String columns,
            String attempt,
            List<StagedChange> changes,
            MergeTarget target)
            throws SQLException;

    default Optional<StagePacks> packs() {
        return Optional.empty();
    }

    /** Inserts or raises the epoch of a target and a writer, which are its two values. */
    String raiseEpoch(TableName writers);

    /** What a commit runs first, and what it runs after its end. */
    List<String> beforeCommit();

    List<String> afterCommit();

    /** What a commit then runs if some values have the spelling of their own database. */
    default List<String> beforeExactValues() {
        return List.of();
    }

    /** What a commit runs after its first refused row, before it retries in small batches. */
    default List<String> beforeSmallAttempts() {
        return List.of();
    }

    /** A staged text as a value to assign to its column. */
    String value(String text, ColumnMapping.Copy copy);

    /** The same, to compare with that column through its index. */
    String comparable(String text, ColumnMapping.Copy copy);

    String now();

    /** A timestamp from microseconds since 1970, and back. */
    String fromMicros(String micros);

    String toMicros(String time);

    /** Joins the stage, as {@code s}, by one lookup for each row on the left. */
    String lookUp(TableName stage, String condition);

    /**
     * The whole last row of each key among the staged ones, as {@code s}, if the database finds it
     * faster than by {@link #lookUp}.
     */
    Optional<String> lastOfEachKey(List<String> key, String staged);

    String insert(TableName table, Map<String, String> values, String source);

    String delete(TableName table, String source, String condition);

    String update(TableName table, Map<String, String> values, String source, String condition);

    /**
     * Inserts the source's rows whose key is new, and with {@code overwrite} updates the others. A
     * row that collides in another unique index fails, and changes no row.
     */
    List<String> write(
            TableName table,
            Map<String, String> values,
            String source,
            List<String> key,
            String sameKey,
            boolean overwrite);

    /** Empties a temporary table without ending the transaction. */
    String empty(String table);

    /** Whether a failure is the fault of a row, so that the other rows could pass. */
    boolean isRowFault(SQLException failure);
}
