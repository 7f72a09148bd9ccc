package io.tidemark.merge.postgres;

import io.tidemark.common.bytes.StoredFormat;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.postgres.TableLayout;
import io.tidemark.common.postgres.TableName;
import io.tidemark.common.runtime.Identity;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;

/**
 * Our tables beside a target: the ledger, the writers' epochs, the rejects and the stage. Each
 * carries its format version in its comment.
 */
record OwnTables(TableName target, TableName stage) {
    private static final StoredFormat FORMAT = new StoredFormat("table layout", 1);
    private static final String COMMENT = "tidemark format ";

    String ledger() {
        return target.sibling("tidemark_commits").sql();
    }

    String writers() {
        return target.sibling("tidemark_writers").sql();
    }

    String rejects() {
        return target.sibling("tidemark_rejects").sql();
    }

    /** Creates what is missing, the target too. Any number of subtasks may do this at once. */
    static OwnTables ensure(Connection connection, MergeTarget merge) throws SQLException {
        connection.setAutoCommit(false);
        Sql.execute(connection, "SELECT pg_advisory_xact_lock(hashtext('tidemark tables'))");
        TableName target = TargetTable.createIfMissing(connection, merge);
        OwnTables tables =
                new OwnTables(
                        target,
                        target.sibling(Identity.of("stage", merge.writer(), target.table())));
        create(
                connection,
                tables.ledger(),
                """
                target text NOT NULL, load_version bigint NOT NULL, writer text NOT NULL,
                epoch bigint NOT NULL, commit_id uuid NOT NULL UNIQUE, changes bigint NOT NULL,
                rejected bigint NOT NULL, committed_at timestamptz NOT NULL,
                PRIMARY KEY (target, load_version)\
                """);
        create(
                connection,
                tables.writers(),
                "target text, writer text, epoch bigint NOT NULL, PRIMARY KEY (target, writer)");
        create(
                connection,
                tables.rejects(),
                """
                target text NOT NULL, writer text NOT NULL, load_version bigint NOT NULL,
                reason text NOT NULL, detail text NOT NULL, operation text NOT NULL,
                record jsonb NOT NULL, rejected_at timestamptz NOT NULL\
                """);
        // Values are staged as text, so that loading never fails and only the merge judges them.
        create(
                connection,
                tables.stage.sql(),
                """
                tidemark_attempt uuid, tidemark_sequence bigint, tidemark_deleted boolean NOT NULL,
                tidemark_process_ms bigint NOT NULL, tidemark_refusal text,
                PRIMARY KEY (tidemark_attempt, tidemark_sequence)\
                """);
        Set<String> staged = TableLayout.columnTypes(connection, tables.stage).keySet();
        for (String column : merge.columns()) {
            if (!staged.contains(column)) {
                Sql.execute(
                        connection,
                        "ALTER TABLE "
                                + tables.stage.sql()
                                + " ADD COLUMN IF NOT EXISTS "
                                + Sql.quote(column)
                                + " text COLLATE \"C\"");
            }
        }
        connection.commit();
        return tables;
    }

    private static void create(Connection connection, String table, String columns)
            throws SQLException {
        Optional<String> comment =
                Sql.first(
                        connection,
                        "SELECT coalesce(obj_description(oid, 'pg_class'), '') FROM pg_class WHERE"
                                + " oid = to_regclass(?)",
                        row -> row.getString(1),
                        table);
        if (comment.isEmpty()) {
            Sql.execute(connection, "CREATE TABLE " + table + " (" + columns + ")");
            Sql.execute(
                    connection,
                    "COMMENT ON TABLE " + table + " IS '" + COMMENT + FORMAT.version() + "'");
        } else if (comment.get().matches(COMMENT + "\\d{1,9}")) {
            FORMAT.check(Long.parseLong(comment.get().substring(COMMENT.length())));
        }
    }
}
