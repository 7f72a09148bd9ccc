package io.tidemark.e2e.merge;

import static io.tidemark.e2e.support.MergeScript.ID_AND_V;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidemark.common.error.Position;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.MergeScript;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.StagedTable;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.merge.commit.IdempotentCommitter;
import io.tidemark.sandbox.ClickHouseServer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What only some of the databases have. */
class MergeProductsIT {
    @TempDir Path folder;
    @AutoClose TargetDatabase database;

    private MergeScript script(String columns) {
        return new MergeScript(folder, database, columns);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void aRowThatHitsASecondUniqueIndexIsRejectedAndTheOtherIsUntouched(DatabaseProduct product)
            throws Exception {
        database = new TargetDatabase(product);
        for (String table : List.of("latest", "clicks")) {
            database.execute(
                    "CREATE TABLE %s (id int PRIMARY KEY, v varchar(9) UNIQUE)".formatted(table),
                    "INSERT INTO %s VALUES (1, 'taken'), (4, 'old')".formatted(table));
        }

        script(ID_AND_V)
                .into("latest")
                .into("clicks", "strategy=append")
                .run("{'id':2,'v':'taken'}", "{'id':3,'v':'free'}", "{'id':4,'v':'taken'}")
                .lines();

        assertThat(database.rows("SELECT id, v FROM latest"))
                .containsExactly("1,taken", "3,free", "4,old")
                .isEqualTo(database.rows("SELECT id, v FROM clicks"));
        assertThat(database.rows("SELECT detail FROM tidemark_rejects"))
                .hasSize(3)
                .allMatch(detail -> detail.contains("uplicate"));
    }

    @Test
    void aValueThatIsTooLongForItsDomainIsRejected() throws Exception {
        database = new TargetDatabase(DatabaseProduct.POSTGRESQL);
        database.execute(
                "CREATE DOMAIN short AS varchar(3)",
                "CREATE DOMAIN code AS short",
                "CREATE TABLE t (id code PRIMARY KEY, v short)");

        script("id STRING, v STRING, PRIMARY KEY (id) NOT ENFORCED")
                .into("t")
                .run("{'id':'lon','v':'a'}", "{'id':'long','v':'b'}", "{'id':'c','v':'long'}")
                .lines();

        assertThat(database.rows("SELECT id, v FROM t")).containsExactly("lon,a");
        assertThat(database.rows("SELECT detail FROM tidemark_rejects"))
                .hasSize(2)
                .allMatch(detail -> detail.contains("too long"));
    }

    @Test
    void theOrdersTableOfAWarehouseIsAnUpsertTarget() throws Exception {
        database = new TargetDatabase(DatabaseProduct.CLICKHOUSE);
        database.execute(
                "CREATE TABLE dwd_order (order_id String, status String, amount Decimal(18,2),"
                        + " version UInt64, update_time DateTime, load_time DateTime) ENGINE ="
                        + " ReplacingMergeTree(version) ORDER BY (order_id)");
        MergeScript script =
                script(
                                "order_id STRING, status STRING, amount DECIMAL(18, 2), version"
                                    + " BIGINT, update_time TIMESTAMP(0), PRIMARY KEY (order_id)"
                                    + " NOT ENFORCED")
                        .into("dwd_order");
        String order =
                "{'order_id':'%s','status':'%s','amount':9.95,'version':%d,'update_time':'2025-06-01"
                    + " 08:00:00'}";

        script.run(
                        order.formatted("a", "refunded", 3),
                        order.formatted("a", "new", 1),
                        order.formatted("b", "new", 2),
                        order.formatted("c", "new", 1))
                .lines();
        script.run(
                        order.formatted("a", "paid", 2),
                        "{'op':'d','before':{'order_id':'b'}}",
                        order.formatted("b", "new", 1),
                        order.formatted("c", "paid", 2))
                .lines();

        assertThat(
                        database.rows(
                                "SELECT order_id, status, amount, version, update_time, abs(now() -"
                                        + " load_time) < 600 FROM dwd_order FINAL"))
                .containsExactly(
                        "a,refunded,9.95,3,2025-06-01T08:00,1", "c,paid,9.95,2,2025-06-01T08:00,1");
    }

    @Test
    void aNameThatMySqlsDriverWouldMisreadIsRefused() throws Exception {
        database = new TargetDatabase(DatabaseProduct.MYSQL);

        assertThat(script("`v\\` INT, " + ID_AND_V).into("t").run().error(1))
                .contains("the name v\\ has a backslash");
        assertThat(script(ID_AND_V).into("t\\\"s").run().error(1)).contains("has a backslash");
    }

    @Test
    void aMySqlWithoutBackslashEscapesTakesRowsAndRejects() throws Exception {
        database = new TargetDatabase(DatabaseProduct.MYSQL);
        database.execute("CREATE TABLE t (id int PRIMARY KEY, v varchar(3))");

        script(ID_AND_V)
                .through(
                        database.url()
                                + (database.url().contains("?") ? "&" : "?")
                                + "sessionVariables=sql_mode=NO_BACKSLASH_ESCAPES")
                .into("t")
                .run("{'id':1,'v':'a\\\\b'}", "{'id':2,'v':'too long'}")
                .lines();

        assertThat(database.rows("SELECT id, v FROM t")).containsExactly("1,a\\b");
        assertThat(database.number("SELECT count(*) FROM tidemark_rejects")).isOne();
    }

    @Test
    void aClickHouseTableThatCouldKeepTwoVersionsIsRefused() throws Exception {
        database = new TargetDatabase(DatabaseProduct.CLICKHOUSE);
        database.execute(
                "CREATE TABLE split (id Int32, v String) ENGINE = ReplacingMergeTree() PARTITION BY"
                        + " v ORDER BY id",
                "CREATE TABLE plain (id Int32, v String) ENGINE = MergeTree() ORDER BY id");

        assertThat(script(ID_AND_V).into("split").run().error(1))
                .contains("is partitioned by column 'v'");
        assertThat(script(ID_AND_V).into("plain").run().error(1))
                .contains("has the engine MergeTree");
        assertThat(script(ID_AND_V).into("split", "strategy=append").run().error(1))
                .contains("has the engine ReplacingMergeTree");
    }

    @Test
    void clickHouseCommitsWhileOtherTablesAreDropped() throws Exception {
        database = new TargetDatabase(DatabaseProduct.CLICKHOUSE);
        StagedTable table = new StagedTable(database, StagedTable.Kind.UPSERT);
        int commits = 0;
        try (IdempotentCommitter committer = table.started()) {
            FutureTask<Void> drops =
                    new FutureTask<>(
                            () -> {
                                for (int i = 0; i < 300; i++) {
                                    database.execute(
                                            "CREATE TABLE z (id Int32) ENGINE = MergeTree() ORDER"
                                                    + " BY id",
                                            "DROP TABLE z");
                                }
                                return null;
                            });
            new Thread(drops).start();
            do {
                committer.commit(table.stage(commits++));
            } while (!drops.isDone());
            drops.get();
        }

        assertThat(table.rows("id")).hasSize(commits);
    }

    @Test
    void aDateOutsideItsTypesRangeIsRejected() throws Exception {
        database = new TargetDatabase(DatabaseProduct.CLICKHOUSE);

        script("id INT, d DATE, ts TIMESTAMP(0), PRIMARY KEY (id) NOT ENFORCED")
                .intoEachStrategy()
                .run(
                        "{'id':1,'d':'1969-12-31'}",
                        "{'id':2,'d':'2200-01-01'}",
                        "{'id':3,'ts':'1969-12-31 23:59:59'}",
                        "{'id':4,'d':'2105-12-30','ts':'2105-12-30 23:59:59'}")
                .lines();

        for (String table : List.of("latest", "versions", "changes")) {
            assertThat(database.rows("SELECT id, d, ts FROM " + table))
                    .containsExactly("4,2105-12-30,2105-12-30T23:59:59");
        }
        assertThat(database.rows("SELECT detail FROM tidemark_rejects"))
                .hasSize(9)
                .allMatch(detail -> detail.matches("column '(d|ts)' is .*Date.*"));
    }

    @Test
    void aDeleteIsARowInATableThatHasIsDeleted() throws Exception {
        database = new TargetDatabase(DatabaseProduct.CLICKHOUSE);
        database.execute(
                "CREATE TABLE t (id Int32, v String, is_deleted UInt8) ENGINE ="
                        + " ReplacingMergeTree() ORDER BY id");
        MergeScript script = script(ID_AND_V).into("t");

        script.run("{'id':1,'v':'a'}", "{'id':2,'v':'b'}").lines();
        script.run("{'op':'d','before':{'id':1}}").lines();

        assertThat(database.rows("SELECT id, is_deleted FROM t FINAL"))
                .containsExactly("1,1", "2,0");
        assertThat(
                        database.number(
                                "SELECT count() FROM system.mutations WHERE table = 't' AND"
                                        + " database = currentDatabase()"))
                .isZero();
    }

    /** MySQL answers each unknown name in one of several ways. */
    @Test
    void everyUnknownUserOfMySqlIsToldOfTheLogin() throws Exception {
        database = new TargetDatabase(DatabaseProduct.MYSQL);
        for (int user = 0; user < 30; user++) {
            Database unknown =
                    new Database(
                            database.url(),
                            "unknown" + user,
                            "wrong",
                            new Position("job.sql", 1, 1));
            assertThatThrownBy(() -> unknown.preflight(connection -> {}))
                    .hasMessageContaining("refused the login");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aWrongPasswordOrAMissingPrivilegeIsNamed(DatabaseProduct product) throws Exception {
        database = new TargetDatabase(product);
        String user =
                product == DatabaseProduct.CLICKHOUSE
                        ? ClickHouseServer.READER
                        : Servers.freshName("user");
        if (product != DatabaseProduct.CLICKHOUSE) {
            database.execute(
                    database.pick(
                                    "CREATE USER %s",
                                    "CREATE USER %s IDENTIFIED BY '%1$s'; GRANT SELECT ON %2$s.* TO"
                                            + " %1$s",
                                    "")
                            .formatted(user, database.name()));
        }

        assertThat(
                        script(ID_AND_V)
                                .through(database.url() + "?user=" + user + "&password=" + user)
                                .into("t")
                                .run()
                                .error(1))
                .contains("job.sql:2:", "may not");
        assertThat(
                        script(ID_AND_V)
                                .through(
                                        database.url()
                                                + "?user="
                                                + Servers.GUARDED_USER
                                                + "&password=wrong-5ecret")
                                .into("t")
                                .run()
                                .error(1))
                .contains("refused the login")
                .doesNotContain("5ecret");
    }
}
