package io.tidemark.merge.jdbc;

import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.postgres.TableName;
import io.tidemark.merge.store.Contents;
import io.tidemark.merge.store.Dialect;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.store.Stage;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.store.Store;
import io.tidemark.merge.table.Layout;
import io.tidemark.merge.table.MergeTarget;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/** A target in a database with transactions. */
public record JdbcDialect(MergeTarget target, Catalog catalog, Statements statements)
        implements Dialect {
    @Override
    public void check(Consumer<String> warnings) throws SQLException {
        try (JdbcSession session = new JdbcSession(this)) {
            new TableSetup(this, session).check(warnings);
        }
    }

    @Override
    public Stage openStage() throws SQLException {
        TableName stage = new OwnTables(setUp().name(), target.writer()).stage();
        return new JdbcStage(this, stage, catalog.connect(target.database()));
    }

    @Override
    public Store openStore() throws SQLException {
        return new JdbcStore(this, setUp());
    }

    @Override
    public Contents contents() throws SQLException {
        try (Connection connection = catalog.connect(target.database())) {
            return new JdbcContents(
                    this,
                    Contents.demandFit(
                            target,
                            catalog.describe(connection, catalog.locate(connection, target))));
        }
    }

    private Layout setUp() throws SQLException {
        try (JdbcSession session = new JdbcSession(this)) {
            return new TableSetup(this, session).createWhatIsMissing();
        }
    }

    private record JdbcStage(JdbcDialect dialect, TableName table, Connection connection)
            implements Stage {
        @Override
        public void load(UUID attempt, long batchStart, List<StagedChange> changes)
                throws SQLException {
            String columns =
                    Sql.quoteAll(StagedChange.COLUMNS)
                            + ", "
                            + Sql.quoteAll(dialect.target.columns());
            dialect.statements.load(
                    connection, table, columns, attempt.toString(), changes, dialect.target);
        }

        @Override
        public void close() throws SQLException {
            connection.close();
        }
    }
}
