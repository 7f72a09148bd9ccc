package io.tidemark.e2e.merge;

import io.tidemark.common.change.TableShape;
import io.tidemark.e2e.support.StagedTable;
import io.tidemark.e2e.support.StagedTable.Kind;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.merge.commit.Commit;
import io.tidemark.merge.commit.IdempotentCommitter;
import io.tidemark.merge.dialect.TargetDialects;
import io.tidemark.merge.store.StageWriter;
import io.tidemark.merge.store.StagedChange;
import io.tidemark.merge.store.TargetDialect;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/** Targets {@code (city, id, ver, v)} with the key {@code (city, id)}, driven without a job. */
final class Targets {
    private static final RowType ROW =
            RowType.of(
                    new LogicalType[] {
                        new VarCharType(false, 20),
                        new IntType(false),
                        new BigIntType(),
                        VarCharType.STRING_TYPE
                    },
                    new String[] {"city", "id", "ver", "v"});
    private static final long START_MS = System.currentTimeMillis();

    /** A change. A delete has no value. */
    record Edit(String city, Integer id, Long version, String value) {}

    private Targets() {}

    static TargetDialect of(TargetDatabase database, String table, Kind kind) {
        return of(database.url(), database.user(), table, kind);
    }

    static TargetDialect of(String url, String user, String table, Kind kind) {
        return TargetDialects.of(
                StagedTable.declare(
                        url,
                        user,
                        new TableShape(table, ROW, kind == Kind.APPEND ? List.of() : List.of(0, 1)),
                        kind,
                        Duration.ofDays(7)));
    }

    static IdempotentCommitter started(TargetDialect target) throws SQLException {
        IdempotentCommitter committer = new IdempotentCommitter(target);
        committer.startAfresh();
        return committer;
    }

    static Commit stage(TargetDialect target, List<Edit> edits) throws SQLException {
        try (StageWriter stage = target.openStage()) {
            return stage(stage, edits);
        }
    }

    static Commit stage(StageWriter stage, List<Edit> edits) throws SQLException {
        List<StagedChange> changes = new ArrayList<>();
        for (Edit edit : edits) {
            changes.add(
                    new StagedChange(
                            changes.size(),
                            edit.value == null,
                            START_MS,
                            START_MS,
                            edit.value == null ? "d" : "c",
                            null,
                            Arrays.asList(
                                    edit.city, text(edit.id), text(edit.version), edit.value)));
        }
        return StagedTable.load(stage, changes);
    }

    private static String text(Number number) {
        return number == null ? null : number.toString();
    }

    /** The tables that have no primary key. */
    static List<String> keyless(TargetDatabase database) throws SQLException {
        List<String> tables = new ArrayList<>(database.tables());
        tables.removeAll(
                database.rows(
                        "SELECT table_name FROM information_schema.table_constraints WHERE constraint_type = 'PRIMARY KEY' AND table_schema = '%s'"
                                .formatted(database.pick("public", database.name(), ""))));
        return tables;
    }
}
