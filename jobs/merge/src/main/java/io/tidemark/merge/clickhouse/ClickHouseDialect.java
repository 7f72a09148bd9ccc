package io.tidemark.merge.clickhouse;

import io.tidemark.common.connector.SourceStamp;
import io.tidemark.merge.store.CommitLedger;
import io.tidemark.merge.store.OwnTables;
import io.tidemark.merge.store.StageWriter;
import io.tidemark.merge.store.TargetContents;
import io.tidemark.merge.store.TargetDialect;
import io.tidemark.merge.store.TargetSchema;
import io.tidemark.merge.store.TargetStore;
import io.tidemark.merge.table.MergeTarget;
import io.tidemark.merge.table.TargetLayout;
import java.sql.SQLException;
import java.util.Optional;
import java.util.function.Consumer;

/** A target on one ClickHouse server. */
public record ClickHouseDialect(MergeTarget target) implements TargetDialect {
    @Override
    public MergeTarget effectiveTarget() throws SQLException {
        return new ClickHouseSetup(target).withEngineVersion();
    }

    @Override
    public void check(Consumer<String> warnings) throws SQLException {
        new ClickHouseSetup(target).check(warnings);
    }

    @Override
    public StageWriter openStage() throws SQLException {
        ClickHouseSetup setup = new ClickHouseSetup(target);
        if (!target.isMember()) {
            setup.ensureStage();
        }
        return new StageRows(setup.session(), setup.tables().stage(), target.stagedColumns());
    }

    @Override
    public TargetStore openStore() throws SQLException {
        ClickHouseSetup setup = new ClickHouseSetup(target);
        BoundTable table = setup.createWhatIsMissing();
        return new ClickHouseStore(
                target, setup, table, new Fence(target, setup.tables(), setup.session()));
    }

    @Override
    public TargetSchema openSchema() throws SQLException {
        return new ClickHouseSchema(new ClickHouseSetup(target));
    }

    @Override
    public Optional<TargetLayout> describe() throws SQLException {
        ClickHouseSetup setup = new ClickHouseSetup(target);
        return setup.describe(setup.tables().target()).map(ClickHouseTable::layout);
    }

    @Override
    public TargetContents contents() throws SQLException {
        return new ClickHouseContents(
                target,
                new ClickHouseSetup(target).session(),
                TargetContents.demandFit(target, describe()));
    }

    @Override
    public Optional<SourceStamp> readStamp() throws SQLException {
        ClickHouseSetup setup = new ClickHouseSetup(target);
        OwnTables tables = setup.tables();
        return setup.describe(tables.target()).isEmpty()
                        || setup.describe(tables.ledger()).isEmpty()
                ? Optional.empty()
                : new CommitLedger(setup.session(), tables).stamp();
    }
}
