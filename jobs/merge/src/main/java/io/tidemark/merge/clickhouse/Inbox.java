package io.tidemark.merge.clickhouse;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.jdbc.TableName;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;

/**
 * Takes large inserts through a table of their own. While ClickHouse waits for the rest of an
 * insert, it locks the session, and an old server the table too. So a job that froze or was cut off
 * in the middle would keep its successor out. This way it locks only what nobody else needs.
 */
record Inbox(ClickHouseSession session) {
    private static final String PREFIX = "tidemark_inbox_";

    /** Longer than a server waits for a silent client, so that dropping one never has to wait. */
    private static final Duration ABANDONED_AFTER = Duration.ofHours(1);

    /** {@code columns} is a list in SQL, and {@code rows} has their values as RowBinary. */
    void insert(TableName table, String columns, byte[] rows) throws SQLException {
        ClickHouseSession outside = new ClickHouseSession(session.http().outsideSession());
        String inbox =
                session.name(table.sibling(PREFIX + UUID.randomUUID().toString().replace("-", "")));
        outside.execute(
                "CREATE TABLE %s ENGINE = Memory AS SELECT %s FROM %s WHERE 0"
                        .formatted(inbox, columns, session.name(table)));
        try (Removal removal = () -> drop(inbox, outside)) {
            outside.run(ClickHouseSession.insertInto(inbox, columns), rows);
            session.execute(
                    "INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s"
                            .formatted(session.name(table), columns, inbox));
        }
    }

    private interface Removal extends AutoCloseable {
        @Override
        void close() throws SQLException;
    }

    /** Drops those that crashes have left beside a table. */
    void dropAbandoned(TableName beside) throws SQLException {
        String query =
                "SELECT name FROM system.tables WHERE database = ? AND startsWith(name, ?) AND"
                        + " metadata_modification_time < "
                        + session.ago(ABANDONED_AFTER);
        for (Map<String, String> table :
                session.querySystem(query, requireNonNull(beside.schema()), PREFIX)) {
            session.drop(beside.sibling(requireNonNull(table.get("name"))));
        }
    }

    private static void drop(String inbox, ClickHouseSession outside) throws SQLException {
        // A current server frees a dropped table's memory only minutes later.
        outside.execute("TRUNCATE TABLE " + inbox);
        outside.execute("DROP TABLE " + inbox);
    }
}
