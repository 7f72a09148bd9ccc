package io.tidemark.bench.merge;

import static java.util.stream.Collectors.joining;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.merge.commit.Commit;
import io.tidemark.merge.commit.IdempotentCommitter;
import io.tidemark.merge.dialect.TargetDialects;
import io.tidemark.merge.store.StageWriter;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.store.TargetDialect;
import io.tidemark.merge.table.AppendUpdates;
import io.tidemark.merge.table.DeletePolicy;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Times commits of a hundred changes, from the stage to the ledger, without a job around them. */
final class SmallCommits implements AutoCloseable {
    /** What the changes are. */
    enum Mix {
        UPSERTS("upserts", 1),
        DELETES("10% deletes", 2),
        MARKED("10% deletes, is_deleted", 3),
        VERSIONED("10% deletes, versioned", 4);

        final String title;
        final long firstValue;

        Mix(String title, int order) {
            this.title = title;
            this.firstValue = order * 1_000_000_000L;
        }
    }

    private static final int CHANGES = 100;
    private static final RowType ROW =
            RowType.of(
                    new LogicalType[] {new BigIntType(false), new BigIntType()},
                    new String[] {"id", "v"});

    private final MergeDatabase warehouse;
    private final String table;
    private final Mix mix;
    private final IdempotentCommitter committer;
    private final StageWriter stage;
    private final Random random;
    private final List<Double> millis = new ArrayList<>();

    private final Map<Long, Long> written = new HashMap<>();

    /**
     * The next value to write. It is also the row's version, so it starts above those in the table.
     */
    private long value;

    SmallCommits(MergeDatabase warehouse, String table, Mix mix) throws SQLException {
        this.warehouse = warehouse;
        this.table = table;
        this.mix = mix;
        this.random = new Random(mix.firstValue);
        this.value = mix.firstValue;
        Duration history = Duration.ofDays(7);
        TargetDialect dialect =
                TargetDialects.of(
                        new MergeTarget(
                                warehouse.database(),
                                new TableName(null, table),
                                new TableShape(table, ROW, List.of(0)),
                                "bench",
                                MergeStrategy.UPSERT,
                                AppendUpdates.REFUSE,
                                mix == Mix.VERSIONED ? "v" : null,
                                history,
                                history,
                                null,
                                true,
                                DeletePolicy.APPLY,
                                Map.of(),
                                null));
        this.stage = dialect.openStage();
        if (mix == Mix.MARKED) {
            warehouse.execute("ALTER TABLE " + table + " ADD COLUMN is_deleted UInt8");
        }
        this.committer = new IdempotentCommitter(dialect);
        committer.startAfresh();
    }

    /** Commits changes to random ids below {@code keys}. */
    void commit(long keys) throws SQLException {
        List<StagedChange> changes = new ArrayList<>();
        for (int i = 0; i < CHANGES; i++, value++) {
            long id = random.nextLong(keys);
            boolean delete = mix != Mix.UPSERTS && i % 10 == 0;
            changes.add(
                    new StagedChange(
                            i,
                            delete,
                            System.currentTimeMillis(),
                            0,
                            delete ? "d" : "u",
                            null,
                            List.of(String.valueOf(id), String.valueOf(value))));
            written.put(id, delete ? 0 : value);
        }
        UUID attempt = UUID.randomUUID();
        long startNs = System.nanoTime();
        stage.load(attempt, 0, changes);
        committer.commit(
                new Commit(UUID.randomUUID(), List.of(new StagedBatch(attempt, 0, CHANGES))));
        millis.add((double) (System.nanoTime() - startNs) / 1e6);
    }

    double medianMs() {
        return millis.stream().sorted().toList().get(millis.size() / 2);
    }

    boolean isRight() throws SQLException {
        String keys = written.keySet().stream().map(String::valueOf).collect(joining(", "));
        boolean marksDeletes = warehouse.isClickHouse() && mix.compareTo(Mix.MARKED) >= 0;
        return warehouse.aggregate(
                        "sum(CASE WHEN id IN (" + keys + ") THEN v ELSE 0 END)",
                        table,
                        marksDeletes)
                == written.values().stream().mapToLong(Long::longValue).sum();
    }

    @Override
    public void close() throws SQLException {
        try (stage) {
            committer.close();
        }
    }
}
