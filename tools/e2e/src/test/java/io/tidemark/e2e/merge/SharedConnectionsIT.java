package io.tidemark.e2e.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.merge.Targets.Edit;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.MergeScript;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.StagedTable.Kind;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.merge.commit.IdempotentCommitter;
import io.tidemark.merge.store.StageWriter;
import io.tidemark.merge.store.TargetDialect;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The connections to a database do not grow with the tables that a job writes there. */
class SharedConnectionsIT {
    private static final int CONNECTION_LIMIT = 16;

    private final String user = Servers.freshName("limited");

    @TempDir Path folder;
    @AutoClose TargetDatabase database;

    /** Gives a URL with the login of a user who has few connections. */
    private String createDatabase(DatabaseProduct product) throws SQLException {
        database = new TargetDatabase(product);
        database.execute(
                database.pick(
                                "CREATE USER %s PASSWORD '%1$s' CONNECTION LIMIT %d; GRANT ALL ON"
                                        + " SCHEMA public TO %1$s",
                                "CREATE USER %s IDENTIFIED BY '%1$s' WITH MAX_USER_CONNECTIONS %d;"
                                        + " GRANT ALL ON %s.* TO %1$s",
                                "")
                        .formatted(user, CONNECTION_LIMIT, database.name())
                        .split("; "));
        return database.url() + "?user=" + user + "&password=" + user;
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void manyTablesShareAFewConnectionsAndLeaveNoneOpen(DatabaseProduct product) throws Exception {
        String url = createDatabase(product);
        List<AutoCloseable> opened = new ArrayList<>();
        List<Callable<Void>> writers = new ArrayList<>();
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            for (int table = 0; table < 12; table++) {
                TargetDialect target =
                        Targets.of(url, user, "t" + table, List.of(Kind.values()).get(table % 6));
                StageWriter stage = target.openStage();
                opened.add(stage);
                IdempotentCommitter committer = Targets.started(target);
                opened.add(committer);
                writers.add(
                        () -> {
                            for (int id = 0; id < 5; id++) {
                                committer.commit(
                                        Targets.stage(
                                                stage,
                                                List.of(
                                                        new Edit(
                                                                "a",
                                                                id,
                                                                1L,
                                                                "of " + target.target().table()))));
                            }
                            return null;
                        });
            }
            for (Future<Void> writer : threads.invokeAll(writers)) {
                writer.get();
            }
        } finally {
            threads.shutdown();
            IOUtils.closeAllQuietly(opened);
        }

        for (int table = 0; table < 12; table++) {
            assertThat(database.rows("SELECT v, count(*) FROM t" + table + " GROUP BY v"))
                    .containsExactly("of t" + table + ",5");
        }
        String sessions =
                database.pick(
                        "pg_stat_activity WHERE usename",
                        "information_schema.processlist WHERE user",
                        "");
        Eventually.holds(
                () ->
                        assertThat(
                                        database.number(
                                                "SELECT count(*) FROM "
                                                        + sessions
                                                        + " = '"
                                                        + user
                                                        + "'"))
                                .isZero());
    }

    @Test
    @Tag("long")
    void aScriptWithFiftyTablesRunsAndIsVerified() throws Exception {
        String url = createDatabase(DatabaseProduct.POSTGRESQL);
        MergeScript script = new MergeScript(folder, database, MergeScript.ID_AND_V).through(url);
        for (int table = 0; table < 50; table++) {
            script.into("t" + table);
        }

        script.run("{'id':1,'v':'a'}", "{'id':2,'v':'b'}").lines();

        for (int table = 0; table < 50; table++) {
            assertThat(database.rows("SELECT v FROM t" + table)).containsExactly("a", "b");
        }
        assertThat(script.verify().faults()).isEmpty();
    }
}
