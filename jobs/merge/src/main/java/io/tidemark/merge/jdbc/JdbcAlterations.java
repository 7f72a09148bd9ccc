package io.tidemark.merge.jdbc;

import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.store.TargetSchema;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalType;

/** How a database lists and alters the tables of a mirror. A user can run each statement too. */
public interface JdbcAlterations extends Serializable {
    /** The schema that a target without one is in. */
    String defaultSchema(Connection connection) throws SQLException;

    boolean hasSchema(Connection connection, String schema) throws SQLException;

    TargetSchema.NameRules nameRules(Connection connection) throws SQLException;

    /** As {@link MirrorTable.Load#origin}. Empty if the user may not know. */
    Optional<String> origin(Connection connection, String schema) throws SQLException;

    Optional<String> comment(Connection connection, TableName table) throws SQLException;

    /** Each column's name with its whole type, in their order. */
    List<Map.Entry<String, String>> types(Connection connection, TableName table)
            throws SQLException;

    /** A staged text as the default of a column. */
    String constant(String text, LogicalType declared, String type);

    /** A part of an {@code ALTER TABLE}. The column is quoted, and the default may be empty. */
    String retype(String column, String type, boolean required, String byDefault);

    /** Creates a table with another's rows. Both names are quoted. */
    String copy(String table, String copy);

    /** Whether a table's new name needs its schema, to stay in that. */
    boolean renamesAcrossSchemas();
}
