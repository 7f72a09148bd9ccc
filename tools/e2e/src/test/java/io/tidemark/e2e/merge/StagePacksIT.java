package io.tidemark.e2e.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.StagedTable;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.merge.commit.Commit;
import io.tidemark.merge.commit.IdempotentCommitter;
import io.tidemark.merge.store.StagedBatch;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Batches that are large enough for PostgreSQL's stage to hold them in one row. */
class StagePacksIT {
    private static final int CHANGES = 1_500;

    @AutoClose TargetDatabase database;
    @AutoClose IdempotentCommitter committer;

    private StagedTable table;

    @BeforeEach
    void start() throws SQLException {
        database = new TargetDatabase(DatabaseProduct.POSTGRESQL);
        table = new StagedTable(database, StagedTable.Kind.UPSERT);
        committer = table.started();
    }

    /** Each row comes as an insert, also that of a key that is there. */
    @Test
    void theLastChangeOfEachKeyWins() throws SQLException {
        Random random = new Random(3);
        List<String> values = Arrays.asList(null, "", "NULL", "{\"a\"}", "\\N\t\n'", "北京😀");
        Map<Integer, String> expected = new TreeMap<>();
        for (int batch = 0; batch < 4; batch++) {
            List<StagedTable.Edit> edits = new ArrayList<>();
            for (int change = 0; change < CHANGES; change++) {
                int id = random.nextInt(CHANGES);
                String value = values.get(random.nextInt(values.size()));
                edits.add(new StagedTable.Edit(id, null, value, 0));
                expected.compute(id, (unused, old) -> value);
            }
            Commit commit = table.stage(edits);
            assertThat(table.stagedRows()).isOne();
            committer.commit(commit);

            assertThat(table.rows("id, v, ver IS NULL"))
                    .containsExactlyInAnyOrderElementsOf(
                            expected.entrySet().stream()
                                    .map(row -> row.getKey() + "," + row.getValue() + ",t")
                                    .toList());
            assertThat(table.stagedRows()).isZero();
        }
    }

    @Test
    void aRefusedRowLeavesTheOthersOfItsPack() throws SQLException {
        Commit commit = table.stage(IntStream.range(0, CHANGES).toArray());
        database.execute("ALTER TABLE t ADD CHECK (id <> 700)");
        committer.commit(commit);

        assertThat(committer.takeRejectedRows()).isOne();
        assertThat(database.number("SELECT count(*) FROM t")).isEqualTo(CHANGES - 1);
        assertThat(table.stagedRows()).isZero();
    }

    @Test
    void aStoredPackOfVersion1IsMerged() throws SQLException {
        UUID attempt = UUID.randomUUID();
        database.execute(
                """
                INSERT INTO %s (tidemark_attempt, tidemark_sequence, tidemark_deleted, tidemark_process_ms, tidemark_pack_header, tidemark_pack)
                VALUES ('%s', 0, false, 7,
                  '{"version":1,"rows":3,"columns":["tidemark_commit_ms","tidemark_deleted","tidemark_operation","tidemark_process_ms","id","ver","v"]}',
                  '{5,5,6, f,f,t, c,c,d, 7,7,8, 1,2,1, 3,4,NULL, a,b,NULL}')
                """
                        .formatted(table.stageName(), attempt));
        committer.commit(new Commit(UUID.randomUUID(), List.of(new StagedBatch(attempt, 0, 3))));

        assertThat(table.rows("id, ver, v")).containsExactly("2,4,b");
    }
}
