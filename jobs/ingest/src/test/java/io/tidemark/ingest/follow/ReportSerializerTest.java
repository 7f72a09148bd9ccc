package io.tidemark.ingest.follow;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.mirror.MirrorColumn;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.ingest.postgres.PostgresDialect;
import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.scan.Sightings;
import io.tidemark.ingest.table.Captures;
import io.tidemark.ingest.table.DatabaseIdentity;
import io.tidemark.ingest.table.Partitions;
import io.tidemark.ingest.table.StartupMode;
import io.tidemark.ingest.table.TableRef;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.Test;

class ReportSerializerTest {
    private static final TableRef SHARD = new TableRef("public", "表");

    @Test
    void everyKindOfReportCrossesTheNetwork() throws IOException {
        Partitions partitions =
                new Partitions(
                        "16400", List.of(new Partitions.Partition("16401", "p1", "id < 10")));
        // A row, a delete, and a reject with the removal of its row.
        List<Sighting> rows =
                new Sightings(Captures.of("t", StartupMode.INITIAL, new PostgresDialect()), true)
                        .of(
                                SHARD,
                                List.of(
                                        Captures.row(1, 5),
                                        Captures.row(2, null),
                                        Captures.row(3, "many")));
        assertThat(rows).extracting(row -> row.events().size()).containsExactly(1, 1, 2);
        List<Report> reports =
                List.of(
                        new Report.Rows("t", SHARD, Report.Via.SCAN, rows),
                        new Report.Rows("t", SHARD, Report.Via.LOG, List.of()),
                        new Report.Snapshot("t", true),
                        new Report.Snapshot("u", false),
                        new Report.Status(
                                "t", new DatabaseIdentity("shop", Set.of("a", "b")), "it is gone"),
                        new Report.ScanStarted(
                                "t", SHARD, ScanKind.AUDIT, "it is due", -1, partitions),
                        new Report.ScanEnded("t", SHARD, partitions, "?::int AS id"),
                        new Report.Defined(
                                "t",
                                SHARD,
                                new MirrorTable(
                                        "表",
                                        new MirrorTable.Load(
                                                "lineage", 1, List.of("origin"), true, false),
                                        2,
                                        List.of(MirrorColumn.BAG_KEY),
                                        List.of(MirrorColumn.BAG_KEY.name()))),
                        new Report.Excluded("t"),
                        new Report.Boundary("t"),
                        new Report.ShardGone("t", SHARD));
        assertThat(reports.stream().<Class<?>>map(Report::getClass))
                .contains(
                        Arrays.stream(Report.class.getPermittedSubclasses())
                                .filter(kind -> kind != Report.Handover.class)
                                .toArray(Class<?>[]::new));

        ReportSerializer serializer = new ReportSerializer();
        DataOutputSerializer out = new DataOutputSerializer(16);
        for (Report report : reports) {
            serializer.write(report, out);
        }
        DataInputDeserializer in = new DataInputDeserializer(out.getCopyOfBuffer());
        for (Report report : reports) {
            assertThat(serializer.read(in)).isEqualTo(report);
        }
        assertThat(in.available()).isZero();
    }
}
