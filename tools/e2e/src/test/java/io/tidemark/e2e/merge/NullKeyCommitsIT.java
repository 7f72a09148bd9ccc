package io.tidemark.e2e.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.merge.Targets.Edit;
import io.tidemark.e2e.support.EachProduct;
import io.tidemark.e2e.support.StagedTable.Kind;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.merge.commit.IdempotentCommitter;
import io.tidemark.merge.store.CommitLedger;
import io.tidemark.merge.store.TargetDialect;
import io.tidemark.merge.table.MergeStrategy;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** To a commit, a NULL in a key is a value like any other. */
@ParameterizedClass
@EachProduct
class NullKeyCommitsIT {
    @Parameter DatabaseProduct product;
    @AutoClose TargetDatabase database;

    @BeforeEach
    void createDatabase() throws SQLException {
        database = new TargetDatabase(product);
    }

    /** The first commit has no NULL, so the table that meets the first one already has rows. */
    private static List<List<Edit>> commits(Random random, Kind kind) {
        List<List<Edit>> commits = new ArrayList<>();
        for (int commit = 0; commit < 5; commit++) {
            List<Edit> edits = new ArrayList<>();
            for (int i = 0; i < 40; i++) {
                boolean delete = kind.strategy != MergeStrategy.APPEND && random.nextInt(4) == 0;
                edits.add(
                        new Edit(
                                commit > 0 && random.nextBoolean() ? null : "",
                                commit > 1 && random.nextBoolean() ? null : random.nextInt(3),
                                delete && random.nextBoolean()
                                        ? null
                                        : (long) (2 * commit + random.nextInt(4)),
                                delete ? null : commit + "." + i));
            }
            commits.add(edits);
        }
        return commits;
    }

    private static Edit withStandIns(Edit edit) {
        return new Edit(
                Objects.requireNonNullElse(edit.city(), "none"),
                Objects.requireNonNullElse(edit.id(), -1),
                edit.version(),
                edit.value());
    }

    /** Commits all, and then replays from the fourth. Gives the table's rows after each commit. */
    private List<List<String>> write(String table, Kind kind, List<List<Edit>> commits)
            throws SQLException {
        TargetDialect target = Targets.of(database, table, kind);
        String select =
                "SELECT coalesce(city, 'none'), coalesce(id, -1), ver, v"
                        + (kind.strategy == MergeStrategy.SNAPSHOT ? ", valid_from, valid_to" : "")
                        + " FROM "
                        + (kind.strategy == MergeStrategy.APPEND ? table : database.merged(table));
        List<List<String>> states = new ArrayList<>();
        List<CommitLedger.Entry> done = new ArrayList<>();
        try (IdempotentCommitter committer = Targets.started(target)) {
            for (List<Edit> edits : commits) {
                committer.commit(Targets.stage(target, edits));
                done.add(committer.lastCommitted().orElseThrow());
                states.add(database.rows(select));
            }
        }
        try (IdempotentCommitter committer = new IdempotentCommitter(target)) {
            committer.resume(done.get(2), List.of(), true);
            committer.commit(Targets.stage(target, commits.get(3)));
            committer.tidy(Set.of());
        }
        states.add(database.rows(select));
        if (kind.strategy == MergeStrategy.SNAPSHOT) {
            states.add(
                    database.rows("SELECT coalesce(city, 'none'), v FROM " + table + "_current"));
        }
        return states;
    }

    @ParameterizedTest
    @EnumSource(names = "APPEND", mode = EnumSource.Mode.EXCLUDE)
    void eachStrategyTreatsNullAsItTreatsAnyOtherValue(Kind kind) throws SQLException {
        List<List<Edit>> commits = commits(new Random(kind.name().hashCode()), kind);
        String name = kind.name().toLowerCase(Locale.ROOT);
        List<List<Edit>> standIns =
                commits.stream()
                        .map(edits -> edits.stream().map(NullKeyCommitsIT::withStandIns).toList())
                        .toList();

        assertThat(write(name + "_nulls", kind, commits))
                .as(name)
                .anyMatch(rows -> rows.stream().anyMatch(row -> row.startsWith("none,-1,")))
                .isEqualTo(write(name + "_values", kind, standIns));
        assertThat(database.rows("SELECT detail FROM tidemark_rejects")).isEmpty();
        if (product != DatabaseProduct.CLICKHOUSE) {
            assertThat(Targets.keyless(database)).isEmpty();
        }
    }

    @Test
    void aTableOfTheUsersTakesANullKeyOnlyIfItsColumnDoes() throws SQLException {
        String standard =
                "CREATE TABLE %s (city varchar(20), id int, ver bigint, v text, %s (city, id))";
        String replacing =
                "CREATE TABLE %s (city %s, id Int32, ver Nullable(Int64), v Nullable(String))"
                        + " ENGINE = ReplacingMergeTree() ORDER BY (%s, id)";
        if (product == DatabaseProduct.CLICKHOUSE) {
            database.execute(
                    replacing.formatted("strict", "String", "city"),
                    replacing.formatted(
                            "lenient", "Nullable(String)", "assumeNotNull(city), isNull(city)"));
        } else {
            database.execute(
                    standard.formatted("strict", "PRIMARY KEY"),
                    standard.formatted("lenient", "UNIQUE"));
        }

        for (String table : List.of("strict", "lenient")) {
            TargetDialect target = Targets.of(database, table, Kind.VERSIONED_UPSERT);
            try (IdempotentCommitter committer = Targets.started(target)) {
                committer.commit(
                        Targets.stage(
                                target,
                                List.of(
                                        new Edit("a", 1, 1L, "kept"),
                                        new Edit(null, 1, 1L, "old"))));
                committer.commit(
                        Targets.stage(
                                target,
                                List.of(
                                        new Edit(null, 1, 2L, "new"),
                                        new Edit(null, 2, 2L, null))));
            }
        }

        assertThat(database.rows("SELECT city, v FROM " + database.merged("lenient")))
                .containsExactly("a,kept", "null,new");
        assertThat(database.rows("SELECT city, v FROM strict")).containsExactly("a,kept");
        assertThat(database.rows("SELECT target, detail FROM tidemark_rejects"))
                .hasSize(3)
                .allMatch(reject -> reject.matches("strict,.*'city'.* NULL.*"));
    }

    @Test
    void whatItsOwnerHasAddedToOurTableOutlastsTheFirstNull() throws SQLException {
        TargetDialect target = Targets.of(database, "t", Kind.UPSERT);
        try (IdempotentCommitter committer = Targets.started(target)) {
            committer.commit(Targets.stage(target, List.of(new Edit("a", 1, 1L, "old"))));
            committer.commit(Targets.stage(target, List.of(new Edit("a", 1, 1L, "kept"))));
        }
        database.execute(
                "ALTER TABLE t ADD COLUMN note "
                        + database.pick("text", "varchar(9)", "String")
                        + " DEFAULT 'mine'");

        try (IdempotentCommitter committer = Targets.started(target)) {
            committer.commit(Targets.stage(target, List.of(new Edit(null, 1, 1L, "new"))));
        }

        assertThat(database.rows("SELECT city, v, note FROM " + database.merged("t")))
                .containsExactly("a,kept,mine", "null,new,mine");
        assertThat(database.tables())
                .noneMatch(table -> table.matches("tidemark_(copy|shape|replaced).*"));
    }
}
