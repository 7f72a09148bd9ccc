package io.tidemark.e2e.support;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.Position;
import io.tidemark.common.jdbc.Database;
import io.tidemark.common.jdbc.TableName;
import io.tidemark.common.runtime.ResourceNames;
import io.tidemark.merge.commit.Commit;
import io.tidemark.merge.commit.IdempotentCommitter;
import io.tidemark.merge.dialect.TargetDialects;
import io.tidemark.merge.store.StageWriter;
import io.tidemark.merge.store.StagedBatch;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.table.AppendUpdates;
import io.tidemark.merge.table.DeletePolicy;
import io.tidemark.merge.table.MergeStrategy;
import io.tidemark.merge.table.MergeTarget;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/** A merge target {@code t (id, ver, v)} whose stage and commits a test drives by hand. */
public record StagedTable(TargetDatabase database, MergeTarget target) {
    /** Each strategy, in the ways in which it can be declared. */
    public enum Kind {
        UPSERT(MergeStrategy.UPSERT),
        VERSIONED_UPSERT(MergeStrategy.UPSERT),
        APPEND(MergeStrategy.APPEND),
        KEYED_APPEND(MergeStrategy.APPEND),
        SNAPSHOT(MergeStrategy.SNAPSHOT),
        VERSIONED_SNAPSHOT(MergeStrategy.SNAPSHOT);

        public final MergeStrategy strategy;

        Kind(MergeStrategy strategy) {
            this.strategy = strategy;
        }

        public boolean isVersioned() {
            return this == VERSIONED_UPSERT || this == VERSIONED_SNAPSHOT;
        }
    }

    /** A change. A delete has no value. */
    public record Edit(int id, Long version, String value, long commitMs) {}

    private static final RowType ROW =
            RowType.of(
                    new LogicalType[] {
                        new IntType(false), new BigIntType(), VarCharType.STRING_TYPE
                    },
                    new String[] {"id", "ver", "v"});
    private static final Duration HISTORY = Duration.ofDays(7);

    public StagedTable(TargetDatabase database, Kind kind) {
        this(database, kind, database.url(), HISTORY);
    }

    /** The history is that of the ledger too. */
    public StagedTable(TargetDatabase database, Kind kind, String url, Duration history) {
        this(
                database,
                declare(
                        url,
                        database.user(),
                        new TableShape("t", ROW, kind == Kind.APPEND ? List.of() : List.of(0)),
                        kind,
                        history));
    }

    /** A target of any shape. Its versions are in the column {@code ver}. */
    public static MergeTarget declare(
            String url, String user, TableShape shape, Kind kind, Duration history) {
        return new MergeTarget(
                new Database(url, user, null, new Position("a.sql", 1, 1)),
                new TableName(null, shape.name()),
                shape,
                "job",
                kind.strategy,
                AppendUpdates.REFUSE,
                kind.isVersioned() ? "ver" : null,
                history,
                history,
                null,
                true,
                DeletePolicy.APPLY,
                Map.of(),
                null);
    }

    /** Stages the changes as the one batch of a commit. */
    public static Commit load(StageWriter stage, List<StagedChange> changes) throws SQLException {
        UUID attempt = UUID.randomUUID();
        stage.load(attempt, 0, changes);
        return new Commit(UUID.randomUUID(), List.of(new StagedBatch(attempt, 0, changes.size())));
    }

    /** Stages one batch. */
    public Commit stage(List<Edit> edits) throws SQLException {
        List<StagedChange> changes = new ArrayList<>();
        for (Edit edit : edits) {
            changes.add(
                    new StagedChange(
                            changes.size(),
                            edit.value == null,
                            System.currentTimeMillis(),
                            edit.commitMs,
                            edit.value == null ? "d" : "c",
                            null,
                            Arrays.asList(
                                    String.valueOf(edit.id),
                                    Objects.toString(edit.version, null),
                                    edit.value)));
        }
        try (StageWriter stage = TargetDialects.of(target).openStage()) {
            return load(stage, changes);
        }
    }

    /** Stages new rows. */
    public Commit stage(int... ids) throws SQLException {
        return stage(IntStream.of(ids).mapToObj(id -> new Edit(id, 1L, "v", 0)).toList());
    }

    public IdempotentCommitter committer() throws SQLException {
        return new IdempotentCommitter(TargetDialects.of(target));
    }

    public IdempotentCommitter started() throws SQLException {
        IdempotentCommitter committer = committer();
        committer.startAfresh();
        return committer;
    }

    /** All that a reader sees, replaced versions too. */
    public List<String> rows(String columns) throws SQLException {
        return database.rows(
                "SELECT "
                        + columns
                        + " FROM "
                        + (target.strategy() == MergeStrategy.APPEND ? "t" : database.merged("t")));
    }

    public String stageName() {
        return ResourceNames.of("stage", "job", "t");
    }

    public long stagedRows() throws SQLException {
        return database.number("SELECT count(*) FROM " + stageName());
    }
}
