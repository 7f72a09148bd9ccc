package io.tidemark.e2e.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.EachProduct;
import io.tidemark.e2e.support.StagedTable;
import io.tidemark.e2e.support.StagedTable.Edit;
import io.tidemark.e2e.support.StagedTable.Kind;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.merge.commit.IdempotentCommitter;
import io.tidemark.merge.store.CommitLedger;
import io.tidemark.merge.table.MergeStrategy;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each strategy on each database, against a model that takes one change at a time. */
@ParameterizedClass
@EachProduct
class MergeStrategiesIT {
    private static final long START_MS = System.currentTimeMillis();

    @Parameter DatabaseProduct product;
    @AutoClose TargetDatabase database;

    @BeforeEach
    void createDatabase() throws SQLException {
        database = new TargetDatabase(product);
    }

    /** Versions rise slowly and in disorder. A few rows, and half of the deletes, have none. */
    private static List<Edit> edits(Random random, Kind kind) {
        List<Edit> edits = new ArrayList<>();
        for (int i = 0; i < 600; i++) {
            boolean delete = kind.strategy != MergeStrategy.APPEND && random.nextInt(4) == 0;
            Long version =
                    random.nextInt(delete ? 2 : 20) == 0
                            ? null
                            : Long.valueOf(i / 50 + random.nextInt(4));
            edits.add(new Edit(random.nextInt(40), version, delete ? null : "v" + i, START_MS + i));
        }
        return edits;
    }

    private static List<Edit> thatCount(List<Edit> edits) {
        Map<Integer, Long> highest = new HashMap<>();
        Map<Integer, Long> buried = new HashMap<>();
        List<Edit> counting = new ArrayList<>();
        for (Edit edit : edits) {
            long held = highest.getOrDefault(edit.id(), -1L);
            boolean delete = edit.value() == null;
            long version = Objects.requireNonNullElse(edit.version(), delete ? held : -1L);
            if (version >= held
                    && (delete || version < 0 || version > buried.getOrDefault(edit.id(), -1L))) {
                counting.add(edit);
                highest.put(edit.id(), version);
                if (delete) {
                    buried.put(edit.id(), version);
                }
            }
        }
        return counting;
    }

    private static List<String> expected(List<Edit> edits, Kind kind) {
        List<Edit> counting = kind.isVersioned() ? thatCount(edits) : edits;
        List<String> rows = new ArrayList<>();
        for (int i = 0; i < counting.size(); i++) {
            Edit edit = counting.get(i);
            Optional<Edit> next =
                    counting.stream()
                            .skip(i + 1L)
                            .filter(other -> other.id() == edit.id())
                            .findFirst();
            boolean kept =
                    switch (kind) {
                        case UPSERT, VERSIONED_UPSERT -> next.isEmpty();
                        case KEYED_APPEND ->
                                counting.stream()
                                        .limit(i)
                                        .noneMatch(other -> other.id() == edit.id());
                        case APPEND, SNAPSHOT, VERSIONED_SNAPSHOT -> true;
                    };
            if (kept && edit.value() != null) {
                rows.add(
                        edit.id()
                                + ","
                                + edit.version()
                                + ","
                                + edit.value()
                                + (kind.strategy == MergeStrategy.SNAPSHOT
                                        ? ","
                                                + timeOf(edit)
                                                + ","
                                                + next.map(MergeStrategiesIT::timeOf).orElse(null)
                                        : ""));
            }
        }
        return rows.stream().sorted().toList();
    }

    private static LocalDateTime timeOf(Edit edit) {
        return LocalDateTime.ofInstant(Instant.ofEpochMilli(edit.commitMs()), ZoneOffset.UTC);
    }

    private static void commitInPieces(
            List<Edit> edits, StagedTable table, IdempotentCommitter committer, Random random)
            throws SQLException {
        for (int from = 0, to; from < edits.size(); from = to) {
            to = Math.min(edits.size(), from + 1 + random.nextInt(200));
            committer.commit(table.stage(edits.subList(from, to)));
        }
    }

    @ParameterizedTest
    @EnumSource
    void theTargetEqualsTheModelAlsoAfterAReplay(Kind kind) throws SQLException {
        Random random = new Random(Long.getLong("merge.seed", 1) + kind.name().hashCode());
        List<Edit> edits = edits(random, kind);
        List<Edit> later = edits.subList(300, edits.size());
        StagedTable table = new StagedTable(database, kind);
        String columns =
                "id, ver, v"
                        + (kind.strategy == MergeStrategy.SNAPSHOT ? ", valid_from, valid_to" : "");
        CommitLedger.Entry saved;
        try (IdempotentCommitter committer = table.started()) {
            commitInPieces(edits.subList(0, 300), table, committer, random);
            assertThat(table.rows(columns)).isEqualTo(expected(edits.subList(0, 300), kind));
            saved = committer.lastCommitted().orElseThrow();
            commitInPieces(later, table, committer, random);
        }
        assertThat(table.rows(columns)).isNotEmpty().isEqualTo(expected(edits, kind));

        try (IdempotentCommitter committer = table.committer()) {
            committer.resume(saved, List.of(), true);
            commitInPieces(later, table, committer, random);
        }
        assertThat(table.rows(columns)).isEqualTo(expected(edits, kind));
    }

    @Test
    void versionsOfOneMomentOrOutOfTimeFollowEachOtherByAMicrosecond() throws SQLException {
        StagedTable table = new StagedTable(database, Kind.SNAPSHOT);
        try (IdempotentCommitter committer = table.started()) {
            committer.commit(
                    table.stage(
                            List.of(
                                    new Edit(1, null, "a", 60_000),
                                    new Edit(1, null, "b", 60_000))));
            committer.commit(table.stage(List.of(new Edit(1, null, "c", 1_000))));
        }

        assertThat(table.rows("v, valid_from, valid_to"))
                .containsExactly(
                        "a,1970-01-01T00:01,1970-01-01T00:01:00.000001",
                        "b,1970-01-01T00:01:00.000001,1970-01-01T00:01:00.000002",
                        "c,1970-01-01T00:01:00.000002,null");
        assertThat(database.rows("SELECT v FROM t_current")).containsExactly("c");
    }
}
