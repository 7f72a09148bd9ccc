package io.tidemark.merge.jdbc;

import io.tidemark.common.connector.SourceStamp;
import io.tidemark.common.jdbc.Sql;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.jdbc.ConnectionPool.Purpose;
import io.tidemark.merge.store.CommitLedger;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.store.StageWriter;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.store.TargetContents;
import io.tidemark.merge.store.TargetDialect;
import io.tidemark.merge.store.TargetSchema;
import io.tidemark.merge.store.TargetStore;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.TargetLayout;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** A target in a database with transactions. */
public record JdbcDialect(MergeTarget target, JdbcCatalog catalog, DialectStatements statements)
        implements TargetDialect {
    @Override
    public void check(Consumer<String> warnings) throws SQLException {
        try (JdbcSession session = new JdbcSession(this, Purpose.SETUP)) {
            new TableSetup(this, session).check(warnings);
        }
    }

    @Override
    public StageWriter openStage() throws SQLException {
        TableName stage =
                OwnTables.of(target.isMember() ? target.table() : setUp().name(), target).stage();
        return new JdbcStage(this, stage, new JdbcSession(this, Purpose.WRITE));
    }

    @Override
    public TargetStore openStore() throws SQLException {
        return new JdbcStore(this, setUp(), new JdbcSession(this, Purpose.WRITE));
    }

    @Override
    public TargetSchema openSchema() throws SQLException {
        return new JdbcSchema(this);
    }

    JdbcDialect of(MergeTarget other) {
        return new JdbcDialect(other, catalog, statements);
    }

    @Override
    public Optional<TargetLayout> describe() throws SQLException {
        try (JdbcSession session = new JdbcSession(this, Purpose.SETUP)) {
            Connection connection = session.connection();
            return catalog.describe(connection, catalog.locate(connection, target));
        }
    }

    @Override
    public TargetContents contents() throws SQLException {
        return new JdbcContents(this, TargetContents.demandFit(target, describe()));
    }

    @Override
    public Optional<SourceStamp> readStamp() throws SQLException {
        try (JdbcSession session = new JdbcSession(this, Purpose.SETUP)) {
            Connection connection = session.connection();
            Optional<OwnTables> tables =
                    catalog.describe(connection, catalog.locate(connection, target))
                            .map(found -> OwnTables.of(found.name(), target));
            return tables.isEmpty() || catalog.describe(connection, tables.get().ledger()).isEmpty()
                    ? Optional.empty()
                    : new CommitLedger(session, tables.get()).stamp();
        }
    }

    private TargetLayout setUp() throws SQLException {
        try (JdbcSession session = new JdbcSession(this, Purpose.SETUP)) {
            return new TableSetup(this, session).createWhatIsMissing();
        }
    }

    /** Lets a key column hold NULL, or else gives the reason for the rejects. */
    Optional<String> allowNull(int keyColumn) throws SQLException {
        try (JdbcSession session = new JdbcSession(this, Purpose.SETUP)) {
            return new TableSetup(this, session).allowNull(keyColumn);
        }
    }

    private record JdbcStage(JdbcDialect dialect, TableName table, JdbcSession session)
            implements StageWriter {
        @Override
        public void load(UUID attempt, long batchStart, List<StagedChange> changes)
                throws SQLException {
            MergeTarget target = dialect.target;
            String columns =
                    Sql.quoteAll(StagedChange.COLUMNS)
                            + ", "
                            + Sql.quoteAll(target.stagedColumns());
            StagePacks packs = dialect.statements.packs().orElse(null);
            if (packs == null
                    || !PackMerger.merges(target)
                    || !packs.load(session.connection(), table, attempt, changes, target)) {
                dialect.statements.load(
                        session.connection(), table, columns, attempt.toString(), changes, target);
            }
            session.release();
        }

        @Override
        public void close() {
            session.close();
        }
    }
}
