package io.tidemark.merge.clickhouse;

import io.tidemark.merge.store.Contents;
import io.tidemark.merge.store.Dialect;
import io.tidemark.merge.store.Stage;
import io.tidemark.merge.store.Store;
import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.util.function.Consumer;

/** A target on one ClickHouse server. */
public record ClickHouseDialect(MergeTarget target) implements Dialect {
    @Override
    public void check(Consumer<String> warnings) throws SQLException {
        new ClickHouseSetup(target).check(warnings);
    }

    @Override
    public Stage openStage() throws SQLException {
        ClickHouseSetup setup = new ClickHouseSetup(target);
        setup.ensureStage();
        return new StageRows(setup.session(), setup.tables().stage(), target.columns());
    }

    @Override
    public Store openStore() throws SQLException {
        return new ClickHouseStore(target, new ClickHouseSetup(target));
    }

    @Override
    public Contents contents() throws SQLException {
        ClickHouseSetup setup = new ClickHouseSetup(target);
        return new ClickHouseContents(
                target,
                setup.session(),
                Contents.demandFit(
                        target,
                        setup.describe(setup.tables().target()).map(ClickHouseTable::layout)));
    }
}
