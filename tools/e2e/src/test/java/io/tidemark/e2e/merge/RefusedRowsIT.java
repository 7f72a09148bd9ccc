package io.tidemark.e2e.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.merge.Targets.Edit;
import io.tidemark.e2e.support.StagedTable.Kind;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.store.TargetDialect;
import io.tidemark.merge.store.TargetStore;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What it costs to find the rows that a database refuses, in the rows that it reads for that. */
@ParameterizedClass
@EnumSource(names = {"POSTGRESQL", "MYSQL"})
class RefusedRowsIT {
    private static final int ROWS = Integer.getInteger("refused.rows", 512);

    @Parameter DatabaseProduct product;
    @AutoClose TargetDatabase database;

    private int tables;

    @BeforeEach
    void createDatabase() throws SQLException {
        database = new TargetDatabase(product);
    }

    @ParameterizedTest
    @EnumSource(names = {"UPSERT", "VERSIONED_SNAPSHOT"})
    void eachRowCostsTheSameHoweverManyThereAre(Kind kind) throws SQLException {
        double few = readsForEachRow(kind, ROWS / 16, id -> id % 2 == 1);
        double many = readsForEachRow(kind, ROWS, id -> id % 2 == 1);

        assertThat(many).isLessThan(1.2 * few);
    }

    @ParameterizedTest
    @EnumSource(names = "UPSERT")
    void oneRefusedRowCostsAFewPassesAtMost(Kind kind) throws SQLException {
        // Too few for a pack, which counts as one read.
        double clean = readsForEachRow(kind, 900, id -> false);

        assertThat(readsForEachRow(kind, 900, id -> id == 700)).isLessThan(5 * clean);
    }

    private double readsForEachRow(Kind kind, int rows, IntPredicate bad) throws SQLException {
        String table = kind.name().toLowerCase(Locale.ROOT) + tables++;
        TargetDialect target = Targets.of(database, table, kind);
        StagedBatch batch =
                Targets.stage(
                                target,
                                IntStream.range(0, rows)
                                        .mapToObj(
                                                id ->
                                                        new Edit(
                                                                "a",
                                                                id,
                                                                1L,
                                                                bad.test(id) ? "bad" : "ok"))
                                        .toList())
                        .batches()
                        .get(0);
        database.execute("ALTER TABLE " + table + " ADD CHECK (v <> 'bad')");
        long reads;
        List<StagedChange> refused;
        try (TargetStore store = target.openStore()) {
            store.takeOver();
            store.begin();
            long before = reads(store);

            refused = store.apply(batch, 1);

            reads = reads(store) - before;
            store.end();
        }
        assertThat(refused)
                .allMatch(change -> change.refusal().contains("heck constraint"))
                .map(change -> Integer.valueOf(change.cells().get(1)))
                .containsExactlyInAnyOrderElementsOf(
                        IntStream.range(0, rows).filter(bad).boxed().toList());
        assertThat(database.number("SELECT count(*) FROM " + table))
                .isEqualTo(rows - refused.size());
        return (double) reads / rows;
    }

    private long reads(TargetStore store) throws SQLException {
        return store
                .session()
                .query(
                        database.pick(
                                "SELECT relname, seq_tup_read + coalesce(idx_tup_fetch, 0) FROM"
                                        + " pg_stat_xact_user_tables",
                                "SHOW SESSION STATUS LIKE 'Handler_read%'",
                                ""))
                .stream()
                .mapToLong(row -> Long.parseLong(row.get(1)))
                .sum();
    }
}
