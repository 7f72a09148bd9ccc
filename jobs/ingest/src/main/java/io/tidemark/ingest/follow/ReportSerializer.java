package io.tidemark.ingest.follow;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.NetworkSerializer;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.mirror.MirrorTable;
import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.table.DatabaseIdentity;
import io.tidemark.ingest.table.Partitions;
import io.tidemark.ingest.table.TableRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** How reports cross the network. */
public final class ReportSerializer implements NetworkSerializer<Report> {
    private static final long serialVersionUID = 1L;
    private static final EventSerializer EVENTS = new EventSerializer();

    @Override
    public void write(Report report, DataOutputView out) throws IOException {
        ByteWriter head =
                new ByteWriter()
                        .writeText(report.getClass().getSimpleName())
                        .writeText(report.table());
        if (report instanceof Report.Rows rows) {
            rows.shard().write(head).writeText(rows.via().name()).writeLong(rows.rows().size());
        } else if (report instanceof Report.Snapshot snapshot) {
            head.writeLong(snapshot.ended() ? 1 : 0);
        } else if (report instanceof Report.Status status) {
            status.identity().write(head);
            head.writeText(status.stoppedBy());
        } else if (report instanceof Report.ScanStarted scan) {
            scan.partitions()
                    .write(
                            scan.shard()
                                    .write(head)
                                    .writeText(scan.kind().name())
                                    .writeText(scan.cause())
                                    .writeLong(scan.estimatedRows()));
        } else if (report instanceof Report.ScanEnded scan) {
            scan.partitions().write(scan.shard().write(head));
            head.writeText(scan.keyColumns());
        } else if (report instanceof Report.Defined defined) {
            defined.shard().write(head).writeText(defined.definition().toText());
        } else if (report instanceof Report.ShardGone gone) {
            gone.shard().write(head);
        }
        NetworkSerializer.writeBytes(head.toArray(), out);
        if (report instanceof Report.Rows rows) {
            for (Sighting row : rows.rows()) {
                write(row, out);
            }
        }
    }

    private static void write(Sighting row, DataOutputView out) throws IOException {
        NetworkSerializer.writeBytes(row.key().array(), out);
        out.writeBoolean(row.gone());
        out.writeLong(row.digest());
        out.writeByte(row.events().size());
        for (Event event : row.events()) {
            EVENTS.write(event, out);
        }
    }

    @Override
    public Report read(DataInputView in) throws IOException {
        ByteReader head = new ByteReader(requireNonNull(NetworkSerializer.readBytes(in)));
        String kind = head.readText();
        String table = head.readText();
        return switch (kind) {
            case "Rows" ->
                    new Report.Rows(
                            table,
                            TableRef.read(head),
                            Report.Via.valueOf(head.readText()),
                            readRows(head.readInt(), in));
            case "Snapshot" -> new Report.Snapshot(table, head.readLong() == 1);
            case "Status" -> new Report.Status(table, DatabaseIdentity.read(head), head.readText());
            case "ScanStarted" ->
                    new Report.ScanStarted(
                            table,
                            TableRef.read(head),
                            ScanKind.valueOf(head.readText()),
                            head.readText(),
                            head.readLong(),
                            Partitions.read(head));
            case "ScanEnded" ->
                    new Report.ScanEnded(
                            table, TableRef.read(head), Partitions.read(head), head.readText());
            case "Defined" ->
                    new Report.Defined(table, TableRef.read(head), MirrorTable.of(head.readText()));
            case "Excluded" -> new Report.Excluded(table);
            case "Boundary" -> new Report.Boundary(table);
            case "ShardGone" -> new Report.ShardGone(table, TableRef.read(head));
            default -> throw new IllegalStateException("A " + kind + " has left its task.");
        };
    }

    private static List<Sighting> readRows(int count, DataInputView in) throws IOException {
        List<Sighting> rows = new ArrayList<>(count);
        while (rows.size() < count) {
            Sighting row =
                    new Sighting(
                            new Bytes(requireNonNull(NetworkSerializer.readBytes(in))),
                            in.readBoolean(),
                            in.readLong(),
                            new ArrayList<>(2));
            for (int left = in.readByte(); left > 0; left--) {
                row.events().add(EVENTS.read(in));
            }
            rows.add(row);
        }
        return rows;
    }
}
