package io.tidemark.e2e.merge;

import static io.tidemark.common.jdbc.DatabaseProduct.CLICKHOUSE;

import io.tidemark.e2e.support.CurrentClickHouse;
import io.tidemark.e2e.support.EachProduct.OnlyClickHouse;
import java.nio.file.Path;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** The tests of merge that run on ClickHouse 18.16, again on its current engine. */
@Tag("long")
@ExtendWith(CurrentClickHouse.class)
class MergeOnCurrentClickHouseIT {
    @Nested
    class Jobs extends MergeIT implements OnlyClickHouse {}

    @Nested
    class Strategies extends MergeStrategiesIT implements OnlyClickHouse {}

    @Nested
    class Protocol extends CommitProtocolIT implements OnlyClickHouse {}

    /** From classes that also have tests of other databases. */
    @Nested
    class Chosen {
        private final MergeProductsIT products = new MergeProductsIT();
        private final MergeRecoveryIT recovery = new MergeRecoveryIT();
        private final MergeExamplesIT examples = new MergeExamplesIT();
        private final VerifyIT verify = new VerifyIT();

        @BeforeEach
        void shareFolder(@TempDir Path folder) {
            products.folder = folder;
            recovery.folder = folder;
            examples.folder = folder;
            verify.folder = folder;
        }

        @AfterEach
        void dropDatabase() throws Exception {
            IOUtils.closeAll(products.database, recovery.database, examples.database);
        }

        @Test
        void verifyListsWhatWasChangedWhateverTheTypes() throws Exception {
            verify.itListsExactlyWhatWasChangedByHandWhateverTheTypesAndTheStrategy(CLICKHOUSE);
        }

        @Test
        void theOrdersTableOfAWarehouseIsAnUpsertTarget() throws Exception {
            products.theOrdersTableOfAWarehouseIsAnUpsertTarget();
        }

        @Test
        void aTableThatCouldKeepTwoVersionsIsRefused() throws Exception {
            products.aClickHouseTableThatCouldKeepTwoVersionsIsRefused();
        }

        @Test
        void aDeleteIsARowInATableThatHasIsDeleted() throws Exception {
            products.aDeleteIsARowInATableThatHasIsDeleted();
        }

        @Test
        void aUserWhoMayOnlyReadIsToldSo() throws Exception {
            products.aWrongPasswordOrAMissingPrivilegeIsNamed(CLICKHOUSE);
        }

        @Test
        void anOldSavepointIsRefusedUnlessToldToReplay() throws Exception {
            recovery.theOtherDatabasesReplayAnOldSavepointToo(CLICKHOUSE);
        }

        @Test
        void readersNeverMissARowThatIsUpdated() throws Exception {
            recovery.readersNeverMissARowThatIsUpdated(CLICKHOUSE);
        }

        @Test
        void aRestartAndATimeoutAreRetried() throws Exception {
            recovery.aRestartAndATimeoutAreRetried(CLICKHOUSE);
        }

        @Test
        void theExampleOfOrdersRuns() throws Exception {
            examples.aRefundThatOvertakesItsPaymentWins(CLICKHOUSE);
        }

        @Test
        void theExampleOfClicksRuns() throws Exception {
            examples.theClickLogKeepsEachClick();
        }
    }
}
