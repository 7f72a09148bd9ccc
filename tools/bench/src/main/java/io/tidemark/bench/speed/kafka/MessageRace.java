package io.tidemark.bench.speed.kafka;

import io.tidemark.bench.speed.race.Contestant;
import io.tidemark.bench.speed.race.Lap;
import io.tidemark.bench.speed.race.RowReceiver;
import io.tidemark.bench.speed.race.Stopwatch;
import io.tidemark.bench.speed.race.Target;
import io.tidemark.bench.speed.race.Track;
import io.tidemark.bench.speed.workload.RowTable;
import io.tidemark.bench.speed.workload.Workload;
import io.tidemark.common.change.BinaryRows;
import io.tidemark.common.change.Change;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.Origin;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.format.message.MessageReader;
import io.tidemark.common.format.message.MessageWriter;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.debezium.DebeziumJsonDeserializationSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.apache.flink.util.function.FunctionWithException;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Debezium messages in memory become rows, in one thread and with no job around it.
 *
 * <p>The messages are our own, and the peer is Flink's {@code debezium-json}.
 */
public record MessageRace(Track track) {
    /**
     * So many messages are made at a time, outside the timing, since all would not fit the heap.
     */
    private static final int BATCH = 250_000;

    private static final TableShape TABLE = new TableShape("readings", Workload.ROW, List.of(0));

    public void run() throws Exception {
        track.duel(
                "Reading change messages",
                Contestant.ours(size -> lap(size, MessageRace::ours)),
                Contestant.peer("debezium-json", size -> lap(size, MessageRace::stock)),
                Target.atLeast(3));
    }

    private static Lap lap(
            int size,
            FunctionWithException<RowReceiver, ThrowingConsumer<byte[], IOException>, Exception>
                    format)
            throws Exception {
        Workload workload = Workload.changing(size);
        MessageWriter messages = new MessageWriter(TABLE);
        BinaryRows rows = new BinaryRows(Workload.ROW);
        RowTable table = new RowTable(workload);
        ThrowingConsumer<byte[], IOException> reader = format.apply(table);
        double seconds = 0;
        double cpuSeconds = 0;
        for (int from = 0; from < size; from += BATCH) {
            List<byte[]> batch =
                    IntStream.range(from, Math.min(from + BATCH, size))
                            .mapToObj(index -> messages.toBytes(workload.change(index, rows)))
                            .toList();
            ManagementFactory.getMemoryMXBean().gc();
            Stopwatch stopwatch = Stopwatch.start();
            for (byte[] message : batch) {
                reader.accept(message);
            }
            Lap part = stopwatch.lap(batch.size());
            seconds += part.seconds();
            cpuSeconds += part.cpuSeconds();
        }
        return new Lap(size, seconds, cpuSeconds, table.wrong(), 0);
    }

    private static ThrowingConsumer<byte[], IOException> ours(RowReceiver table) {
        MessageReader reader =
                new MessageReader(
                        new MessageReader.Format(TABLE, MessageReader.Envelope.AUTO, false, null));
        Origin origin = Origin.computed();
        return message -> {
            for (Event event : reader.read(message, null, origin)) {
                if (event instanceof Change change) {
                    table.accept(change.row(), change.after() != null);
                }
            }
        };
    }

    private static ThrowingConsumer<byte[], IOException> stock(RowReceiver table) throws Exception {
        DebeziumJsonDeserializationSchema format =
                new DebeziumJsonDeserializationSchema(
                        TypeConversions.fromLogicalToDataType(Workload.ROW),
                        List.of(),
                        InternalTypeInfo.of(Workload.ROW),
                        false,
                        false,
                        TimestampFormat.SQL);
        format.open(null);
        Collector<RowData> rows =
                new Collector<>() {
                    @Override
                    public void collect(RowData row) {
                        if (row.getRowKind() != RowKind.UPDATE_BEFORE) {
                            table.accept(row, row.getRowKind() != RowKind.DELETE);
                        }
                    }

                    @Override
                    public void close() {}
                };
        return message -> format.deserialize(message, rows);
    }
}
