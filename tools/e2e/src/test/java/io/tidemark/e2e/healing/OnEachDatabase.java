package io.tidemark.e2e.healing;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.CaptureJob;
import io.tidemark.e2e.support.TestDatabase;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;

/** Gives each test of a parameterized class a new database, and a job to fill. */
abstract class OnEachDatabase {
    static final List<String> METHODS = List.of("log", "trigger");
    static final String AUDIT_OFTEN = "compare-interval=200 ms";

    @Parameter DatabaseProduct product;
    @TempDir Path folder;
    @AutoClose TestDatabase database;
    CaptureJob capture;

    @BeforeEach
    void createDatabase() throws SQLException {
        database = TestDatabase.create(product);
        capture = new CaptureJob(folder);
    }

    /** Runs the statements with {@code by_log} for {@code $t}, and then with {@code by_trigger}. */
    void onEach(String statements) throws SQLException {
        for (String method : METHODS) {
            database.execute(statements.replace("$t", "by_" + method));
        }
    }
}
