package io.tidemark.merge.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.mirror.MirrorColumn;
import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * The schema that holds a target, or the tables of a mirror. Only an {@link Alteration} and a
 * method that says so change it.
 */
public interface TargetSchema extends AutoCloseable {
    /**
     * A change of a table.
     *
     * @param sql what a user would run for it
     */
    record Alteration(String sql, ThrowingRunnable<SQLException> action) {}

    /**
     * What the database makes of names.
     *
     * @param longest in bytes or in characters
     * @param foldsTables whether letter case does not tell two tables apart
     */
    record NameRules(int longest, boolean inBytes, boolean foldsTables, boolean foldsColumns) {
        public boolean fits(String name) {
            return (inBytes ? name.getBytes(UTF_8).length : name.codePointCount(0, name.length()))
                    <= longest;
        }

        /** A name with an ending, for which it is cut short if it has to be. */
        public String withEnding(String name, String ending) {
            String stem = name;
            while (!fits(stem + ending)) {
                stem = stem.substring(0, stem.offsetByCodePoints(stem.length(), -1));
            }
            return stem + ending;
        }
    }

    String name();

    TargetSession session();

    NameRules nameRules();

    boolean exists() throws SQLException;

    /** Creates it. */
    void create() throws SQLException;

    /** As a capture of it would name it. Empty if none could. */
    Optional<String> origin() throws SQLException;

    /** The names of its tables that start as ours do. */
    List<String> ownTables() throws SQLException;

    /** Empty if there is no such table. */
    Optional<String> commentOf(String table) throws SQLException;

    boolean hasRows(String table) throws SQLException;

    /** The types of a table's columns, in their order. */
    Map<String, String> typesOf(String table) throws SQLException;

    /** Those that it would get if it were created now. */
    Map<String, String> dueTypes(MergeTarget table) throws SQLException;

    /** Creates or extends the types that its columns need. */
    void createTypes(MergeTarget table) throws SQLException;

    /** The rows that have no value for the column get its fill, as do those that are there. */
    Alteration add(MergeTarget table, MirrorColumn column, String type);

    Alteration rename(MergeTarget table, String from, String to);

    Alteration retype(MergeTarget table, MirrorColumn column, String type);

    Alteration setComment(MergeTarget table, String comment);

    /** Copies the table as it is now. The copy has the draft's name until it is whole. */
    Alteration archive(MergeTarget table, String draft, String name);

    /** Drops the view of a table's current rows, if it has one. */
    void dropView(MergeTarget table) throws SQLException;

    /** For a user to run. */
    String renameTable(String from, String to);

    @Override
    void close();
}
