package io.tidemark.common.change;

import static java.util.Objects.requireNonNull;
import static org.apache.flink.types.StringValue.readString;
import static org.apache.flink.types.StringValue.writeString;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.jspecify.annotations.Nullable;

/** How events cross the network. */
public final class EventSerializer implements NetworkSerializer<Event> {
    public static final TypeInformation<Event> TYPE =
            new NetworkTypeInfo<>(Event.class, new EventSerializer());

    private static final int CHANGE = 0;
    private static final int WATERMARK = 1;
    private static final int SPLIT_EVENT = 2;
    private static final int REJECT = 3;
    private static final int SPLIT_CONTROL = 4;
    private static final int BACKFILL = 5;
    private static final int TRUNCATE = 6;
    private static final int INDEX = 7;
    private static final int MIRROR = 8;

    @Override
    public void write(Event event, DataOutputView out) throws IOException {
        if (event instanceof Change change) {
            out.writeByte(CHANGE);
            writeChange(change, out);
        } else if (event instanceof WatermarkEvent watermark) {
            out.writeByte(WATERMARK);
            writeWatermark(watermark, out);
        } else if (event instanceof SplitEvent splitEvent) {
            out.writeByte(SPLIT_EVENT);
            writeString(splitEvent.kind().name(), out);
            out.writeInt(splitEvent.split());
            out.writeLong(splitEvent.value());
        } else if (event instanceof BackfillEvent backfill) {
            out.writeByte(BACKFILL);
            write(backfill.event(), out);
            writeNames(backfill.readers(), out);
        } else if (event instanceof TruncateEvent truncate) {
            out.writeByte(TRUNCATE);
            writeTruncate(truncate, out);
        } else if (event instanceof IndexEvent index) {
            out.writeByte(INDEX);
            writeString(index.kind().name(), out);
            if (index.seed() != null) {
                writeChange(index.seed(), out);
            }
        } else if (event instanceof MirrorEvent ofMirror) {
            out.writeByte(MIRROR);
            MirrorEventSerializer.write(ofMirror, out);
        } else if (event instanceof SplitControl) {
            out.writeByte(SPLIT_CONTROL);
        } else if (event instanceof Reject reject) {
            out.writeByte(REJECT);
            for (String text :
                    Arrays.asList(
                            reject.reason().name(),
                            reject.table(),
                            reject.stream(),
                            reject.position(),
                            reject.detail(),
                            reject.record())) {
                writeString(text, out);
            }
        }
    }

    @Override
    public Event read(DataInputView in) throws IOException {
        return switch (in.readByte()) {
            case CHANGE -> readChange(in);
            case WATERMARK -> readWatermark(in);
            case SPLIT_EVENT ->
                    new SplitEvent(
                            SplitEvent.Kind.valueOf(readString(in)), in.readInt(), in.readLong());
            case BACKFILL -> new BackfillEvent(read(in), readNames(in));
            case TRUNCATE -> readTruncate(in);
            case INDEX -> readIndexEvent(in);
            case MIRROR -> MirrorEventSerializer.read(in);
            case SPLIT_CONTROL -> SplitControl.NONE;
            default ->
                    new Reject(
                            Reject.Reason.valueOf(readString(in)),
                            readString(in),
                            readString(in),
                            readString(in),
                            readString(in),
                            readString(in));
        };
    }

    private static void writeNames(List<String> names, DataOutputView out) throws IOException {
        out.writeShort(names.size());
        for (String name : names) {
            writeString(name, out);
        }
    }

    private static List<String> readNames(DataInputView in) throws IOException {
        int count = in.readShort();
        if (count == 0) {
            return List.of();
        }
        List<String> names = new ArrayList<>();
        while (names.size() < count) {
            names.add(readString(in));
        }
        return names;
    }

    public static void writeChange(Change change, DataOutputView out) throws IOException {
        writeRow(change.before(), out);
        writeRow(change.after(), out);
        out.writeBoolean(change.snapshot());
        writeOrigin(change.origin(), out);
        writeClocks(change.clocks(), out);
        writeNames(change.unchanged(), out);
    }

    public static Change readChange(DataInputView in) throws IOException {
        return new Change(
                readRow(in),
                readRow(in),
                in.readBoolean(),
                readOrigin(in),
                readClocks(in),
                readNames(in));
    }

    private static void writeTruncate(TruncateEvent truncate, DataOutputView out)
            throws IOException {
        writeOrigin(truncate.origin(), out);
        writeString(truncate.record(), out);
    }

    private static IndexEvent readIndexEvent(DataInputView in) throws IOException {
        IndexEvent.Kind kind = IndexEvent.Kind.valueOf(readString(in));
        return new IndexEvent(kind, kind == IndexEvent.Kind.SEED ? readChange(in) : null);
    }

    private static TruncateEvent readTruncate(DataInputView in) throws IOException {
        return new TruncateEvent(readOrigin(in), readString(in));
    }

    private static void writeOrigin(Origin origin, DataOutputView out) throws IOException {
        out.writeInt(origin.split());
        NetworkSerializer.writeBytes(PlaceNames.of(origin).bytes(), out);
        out.writeLong(origin.offset());
        out.writeLong(origin.commitMs());
        out.writeLong(origin.processMs());
        SourceOrder order = origin.order();
        out.writeBoolean(order != null);
        if (order != null) {
            out.writeInt(order.log());
            out.writeLong(order.position());
            out.writeLong(order.sentMs());
            out.writeInt(order.split());
            out.writeLong(order.truncates());
        }
    }

    private static Origin readOrigin(DataInputView in) throws IOException {
        int split = in.readInt();
        PlaceNames names = PlaceNames.of(requireNonNull(NetworkSerializer.readBytes(in)));
        return new Origin(
                split,
                names.place(),
                in.readLong(),
                in.readLong(),
                in.readLong(),
                names.shard(),
                in.readBoolean()
                        ? new SourceOrder(
                                in.readInt(),
                                in.readLong(),
                                in.readLong(),
                                in.readInt(),
                                in.readLong())
                        : null);
    }

    public static void writeWatermark(WatermarkEvent watermark, DataOutputView out)
            throws IOException {
        out.writeInt(watermark.sender());
        out.writeInt(watermark.shares());
        out.writeInt(watermark.totalShares());
        out.writeBoolean(watermark.wholeTable());
        writeString(watermark.snapshot().name(), out);
        writeClocks(watermark.clocks(), out);
        out.writeBoolean(watermark.isWatermark());
        writeClocks(watermark.early().clocks(), out);
        writeClocks(watermark.early().restTimes(), out);
    }

    public static WatermarkEvent readWatermark(DataInputView in) throws IOException {
        return new WatermarkEvent(
                in.readInt(),
                in.readInt(),
                in.readInt(),
                in.readBoolean(),
                SnapshotPhase.valueOf(readString(in)),
                readClocks(in),
                in.readBoolean(),
                new EarlyFireTimes(readClocks(in), readClocks(in)));
    }

    private static void writeRow(@Nullable BinaryRowData row, DataOutputView out)
            throws IOException {
        out.writeShort(row == null ? -1 : row.getArity());
        if (row != null) {
            out.writeInt(row.getSizeInBytes());
            BinarySegmentUtils.copyToView(
                    row.getSegments(), row.getOffset(), row.getSizeInBytes(), out);
        }
    }

    private static @Nullable BinaryRowData readRow(DataInputView in) throws IOException {
        int arity = in.readShort();
        return arity < 0
                ? null
                : BinaryRows.fromBytes(requireNonNull(NetworkSerializer.readBytes(in)), arity);
    }

    private static void writeClocks(Clocks clocks, DataOutputView out) throws IOException {
        out.writeShort(clocks.size());
        for (int slot = 0; slot < clocks.size(); slot++) {
            out.writeLong(clocks.get(slot));
        }
    }

    private static Clocks readClocks(DataInputView in) throws IOException {
        long[] times = new long[in.readShort()];
        for (int slot = 0; slot < times.length; slot++) {
            times[slot] = in.readLong();
        }
        return new Clocks(times);
    }
}
