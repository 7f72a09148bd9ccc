package io.tidemark.e2e.merge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.ClickHouseProxy;
import io.tidemark.e2e.support.CurrentClickHouse;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Relay;
import io.tidemark.e2e.support.StagedTable;
import io.tidemark.e2e.support.StagedTable.Edit;
import io.tidemark.e2e.support.StagedTable.Kind;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.merge.commit.Commit;
import io.tidemark.merge.commit.IdempotentCommitter;
import io.tidemark.merge.dialect.TargetDialects;
import io.tidemark.sandbox.ClickHouseServer;
import io.tidemark.sandbox.Sandbox;
import java.io.IOException;
import java.net.URI;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.flink.util.function.ThrowingRunnable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How ClickHouse servers are set up, and how they fail. */
@Timeout(120)
class ClickHouseServersIT {
    private static final String OUT_OF_MEMORY =
            "Code: 241. DB::Exception: Memory limit exceeded. (version 24.8.1.1)";

    @AutoClose TargetDatabase database;
    @AutoClose ClickHouseProxy proxy;

    @BeforeEach
    void createDatabase() throws SQLException, IOException {
        database = new TargetDatabase(DatabaseProduct.CLICKHOUSE);
        proxy = new ClickHouseProxy(database);
    }

    private StagedTable at(String url, Kind kind) {
        return new StagedTable(database, kind, url, Duration.ofDays(1));
    }

    private StagedTable as(String user) {
        return at(database.url() + "?user=" + user + "&password=" + user, Kind.UPSERT);
    }

    private StagedTable existing(String url) throws SQLException {
        database.execute(
                "CREATE TABLE t (id Int32, ver Nullable(Int64), v String) ENGINE ="
                        + " ReplacingMergeTree() ORDER BY id",
                "INSERT INTO t VALUES (1, 1, 'a')");
        return at(url, Kind.UPSERT);
    }

    private static void check(StagedTable table) throws SQLException {
        TargetDialects.of(table.target()).check(warning -> {});
    }

    private static List<String> idsAsVerifyReadsThem(StagedTable table) throws Exception {
        List<String> ids = new ArrayList<>();
        TargetDialects.of(table.target()).contents().forEach(row -> ids.add(row.get(0)));
        return ids;
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aJobThatFreezesInALargeInsertDoesNotHoldUpItsSuccessor(boolean inCommit) throws Exception {
        List<Edit> large = List.of(new Edit(1, 1L, "x".repeat(8 << 20), 0));
        StagedTable table = at(database.url(), Kind.UPSERT);
        int port = URI.create(database.url().substring("jdbc:".length())).getPort();
        AtomicLong sent = new AtomicLong();
        try (Relay relay = new Relay()) {
            relay.leadTo(port);
            relay.swallow(part -> sent.addAndGet(part.length()) > 4 << 20);
            StagedTable frozen =
                    at(
                            database.url().replace(Sandbox.HOST + ":" + port, relay.address()),
                            Kind.UPSERT);
            try (IdempotentCommitter old = frozen.started()) {
                Commit staged = table.stage(large);
                var unused =
                        CompletableFuture.runAsync(
                                ThrowingRunnable.unchecked(
                                        inCommit
                                                ? () -> old.commit(staged)
                                                : () -> frozen.stage(large)));
                Eventually.holds(() -> assertThat(sent).hasValueGreaterThan(8 << 20));

                try (IdempotentCommitter successor = table.committer()) {
                    successor.resume(null, List.of(staged), false);
                    successor.tidy(Set.of());
                }
                assertThat(table.rows("id, length(v)")).containsExactly("1," + (8 << 20));
                assertThat(
                                database.rows(
                                        "SELECT name FROM system.tables WHERE database ="
                                            + " currentDatabase() AND name LIKE 'tidemark_inbox%'"))
                        .as("only the frozen insert's")
                        .hasSize(1);
            }
        }
    }

    /** What 18.16 answers at the moments of another table's drop. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "Code: 60, e.displayText() = DB::Exception: Table default.z doesn't exist.",
                "Code: 107, e.displayText() = DB::ErrnoException: Cannot open file z.sql, errno: 2"
            })
    void aSystemTableIsReadAgainIfAnotherTableWentMeanwhile(String error) throws Exception {
        StagedTable table = existing(proxy.url());
        proxy.answerOnce("system.tables", 500, error);

        check(table);

        List<String> asked =
                proxy.requests().stream()
                        .map(ClickHouseProxy.Request::body)
                        .filter(sql -> sql.contains("system.tables"))
                        .toList();
        assertThat(asked.get(1)).isEqualTo(asked.get(0));
    }

    @Test
    @ExtendWith(CurrentClickHouse.class)
    void theProfileOfTheUserChangesNoResult() throws Exception {
        StagedTable table = as(CurrentClickHouse.ANALYST);
        database.execute(
                "CREATE TABLE t (id Int32, ver Int64, v String) ENGINE = ReplacingMergeTree ORDER"
                        + " BY id");

        try (IdempotentCommitter committer = table.started()) {
            committer.commit(table.stage(IntStream.range(0, 150).toArray()));
        }

        assertThat(table.rows("id")).hasSize(150);
        assertThat(idsAsVerifyReadsThem(table)).hasSize(150);
    }

    @Test
    @ExtendWith(CurrentClickHouse.class)
    void aUserWhoMayChangeNoSettingCanVerify() throws Exception {
        existing(database.url());

        assertThat(idsAsVerifyReadsThem(as(ClickHouseServer.READER))).containsExactly("1");
    }

    /** The embedded engine has no cache of conditions, so only the request can show this. */
    @Test
    @ExtendWith(CurrentClickHouse.class)
    void noStatementOnRowsIsCachedOrDeferred() throws SQLException {
        StagedTable table = existing(proxy.url());

        try (IdempotentCommitter committer = table.started()) {
            committer.commit(table.stage(List.of(new Edit(1, null, null, 0))));
        }

        assertThat(table.rows("id")).isEmpty();
        assertThat(proxy.requests())
                .filteredOn(request -> request.body().contains("`" + database.name() + "`."))
                .isNotEmpty()
                .allSatisfy(
                        request ->
                                assertThat(request.parameters())
                                        .contains(
                                                "use_query_condition_cache=0",
                                                "use_query_cache=0",
                                                "async_insert=0"));
    }

    @Test
    @ExtendWith(CurrentClickHouse.class)
    void aSettingThatIsLockedAtAnotherValueIsRefused() {
        proxy.answer(
                "system.settings",
                200,
                answer -> answer.replaceFirst("(?s)(\\[\"async_insert\",.*?, \\[], )0", "$11"));

        assertThatThrownBy(() -> check(at(proxy.url(), Kind.UPSERT)))
                .isInstanceOf(NonRecoverableException.class)
                .hasMessageContainingAll("async_insert", "profile");
    }

    /** Each in the form in which a server that has sent its status reports it. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    SELECT max(load_version) | {"meta": [], "data": [], "rows": 0, "exception": "%s"}
                    SELECT max(load_version) | {"exception": "%s"}
                    SELECT max(load_version) | %s
                    `.`t` WHERE (`id`) IN    | %s.
                    INSERT INTO              | %s
                    """)
    void anErrorUnderTheStatusOfASuccessIsAnError(String statement, String answer)
            throws SQLException {
        StagedTable table = at(proxy.url(), Kind.KEYED_APPEND);
        try (IdempotentCommitter committer = table.started()) {
            Commit commit = table.stage(1);
            proxy.answer(statement, 200, real -> answer.formatted(OUT_OF_MEMORY));

            assertThatThrownBy(() -> committer.commit(commit))
                    .isInstanceOf(SQLException.class)
                    .hasMessageContaining("Memory limit exceeded");
        }
        assertThat(database.number("SELECT count() FROM tidemark_commits")).isZero();
    }

    private void deny(String statement, String grant) {
        proxy.answer(
                statement,
                500,
                real ->
                        "Code: 497. DB::Exception: etl: Not enough privileges. To execute this"
                                + " query, it's necessary to have the grant "
                                + grant
                                + ". (ACCESS_DENIED) (version 24.8.1.1)");
    }

    @Test
    void aUserWhoMayNotSeeMutationsIsRefusedBeforeAnythingIsCreated() throws SQLException {
        deny("system.mutations", "SELECT(database, table) ON system.mutations");

        assertThatThrownBy(() -> check(at(proxy.url(), Kind.UPSERT)))
                .isInstanceOf(NonRecoverableException.class)
                .hasMessageContaining("GRANT SELECT ON system.mutations TO");
        assertThat(database.tables()).isEmpty();
    }

    @Test
    void aGrantThatIsMissingLaterStopsTheJob() throws SQLException {
        StagedTable table = existing(proxy.url());
        try (IdempotentCommitter committer = table.started()) {
            Commit delete = table.stage(List.of(new Edit(1, null, null, 0)));
            deny("TRUNCATE", "TRUNCATE ON keys");

            assertThatThrownBy(() -> committer.commit(delete))
                    .isInstanceOf(NonRecoverableException.class)
                    .hasMessageContainingAll("TRUNCATE ON keys", "GRANT ");
        }
    }

    @Test
    @ExtendWith(CurrentClickHouse.class)
    void aMutationThatFailsIsNamedWithAStatementThatEndsIt() throws SQLException {
        StagedTable table = existing(database.url());
        database.execute(
                "ALTER TABLE t DELETE WHERE throwIf(v = 'a', 'broken') SETTINGS mutations_sync ="
                        + " 0");

        Throwable refusal = catchThrowable(table::started);

        assertThat(refusal)
                .isInstanceOf(NonRecoverableException.class)
                .hasMessageContaining("broken");
        database.execute(refusal.getMessage().replaceFirst("(?s).*(KILL MUTATION.*?);.*", "$1"));
        try (IdempotentCommitter committer = table.started()) {
            committer.commit(table.stage(List.of(new Edit(1, null, null, 0))));
        }
        assertThat(table.rows("id")).isEmpty();
    }

    @Test
    void aMutationThatStandsStillIsNamedWhereTheServerTellsNoReason() throws SQLException {
        StagedTable table = existing(database.url());
        try (IdempotentCommitter committer =
                at(database.url() + "?socket_timeout=3000", Kind.UPSERT).committer()) {
            database.execute("ALTER TABLE t DELETE WHERE throwIf(v = 'a')");

            assertThatThrownBy(committer::startAfresh)
                    .isInstanceOf(SQLException.class)
                    .hasMessageContainingAll("mutation_2.txt", "throwIf", "server's log");
        }
        assertThat(table.rows("id")).containsExactly("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Replicated", "Shared"})
    void aTableOfSeveralServersIsRefusedAsSuch(String kind) throws SQLException {
        StagedTable table = existing(proxy.url());
        proxy.answer("system.tables", 200, real -> real.replace("Replacing", kind + "Replacing"));

        assertThatThrownBy(() -> check(table))
                .isInstanceOf(NonRecoverableException.class)
                .hasMessageContainingAll(kind + "ReplacingMergeTree", "one server")
                .hasMessageNotContaining("Create it with that engine");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Replicated", "Shared"})
    void aDatabaseOfSeveralServersIsRefusedBeforeAnythingIsCreated(String engine) {
        proxy.answer("system.databases", 200, real -> real.replace("Ordinary", engine));

        assertThatThrownBy(() -> check(at(proxy.url(), Kind.UPSERT)))
                .isInstanceOf(NonRecoverableException.class)
                .hasMessageContainingAll("engine " + engine, "one server");
    }
}
