package io.tidemark.e2e.mirror;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.CurrentClickHouse;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The current engine alters in place what the old server has to copy. */
@Tag("long")
@ExtendWith(CurrentClickHouse.class)
class CurrentClickHouseMirrorIT {
    @TempDir Path folder;

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void rowsTablesAndColumnsFlow(DatabaseProduct from) throws Exception {
        MirrorIT test = new MirrorIT();
        test.folder = folder;
        test.rowsTablesAndColumnsFlowWhileTheJobRuns(from, DatabaseProduct.CLICKHOUSE);
    }

    @Test
    void eachTableKeepsWhatItsOptionsSay() throws Exception {
        MirrorStrategiesIT test = new MirrorStrategiesIT();
        test.folder = folder;
        test.eachTableKeepsWhatItsOptionsSay(DatabaseProduct.CLICKHOUSE);
    }
}
