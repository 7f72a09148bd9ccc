package io.tidemark.common.change;

import static org.apache.flink.types.StringValue.readString;
import static org.apache.flink.types.StringValue.writeString;

import io.tidemark.common.mirror.MirrorTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** How the events of a mirror cross the network. */
final class MirrorEventSerializer {
    private static final int ROW = 0;
    private static final int DEFINED = 1;
    private static final int LOADED = 2;
    private static final int EXCLUDED = 3;
    private static final int ENCODED = 4;
    private static final int BOUNDARY = 5;

    private MirrorEventSerializer() {}

    static void write(MirrorEvent event, DataOutputView out) throws IOException {
        if (event instanceof MirrorEvent.Row row) {
            out.writeByte(ROW);
            writeString(row.table(), out);
            writeString(row.operation().name(), out);
            out.writeInt(row.cells().size());
            for (String cell : row.cells()) {
                writeString(cell, out);
            }
            out.writeLong(row.commitMs());
            out.writeLong(row.processMs());
        } else if (event instanceof MirrorEvent.Defined defined) {
            out.writeByte(DEFINED);
            writeString(defined.table().toText(), out);
        } else if (event instanceof MirrorEvent.Loaded loaded) {
            out.writeByte(LOADED);
            writeString(loaded.table(), out);
        } else if (event instanceof MirrorEvent.Excluded excluded) {
            out.writeByte(EXCLUDED);
            writeString(excluded.table().toText(), out);
        } else if (event instanceof MirrorEvent.Encoded record) {
            out.writeByte(ENCODED);
            NetworkSerializer.writeBytes(record.key(), out);
            NetworkSerializer.writeBytes(record.value(), out);
            NetworkSerializer.writeBytes(record.marker(), out);
            writeString(record.position(), out);
        } else {
            out.writeByte(BOUNDARY);
        }
    }

    static MirrorEvent read(DataInputView in) throws IOException {
        return switch (in.readByte()) {
            case ROW ->
                    new MirrorEvent.Row(
                            readString(in),
                            MirrorEvent.Operation.valueOf(readString(in)),
                            readCells(in),
                            in.readLong(),
                            in.readLong());
            case DEFINED -> new MirrorEvent.Defined(MirrorTable.of(readString(in)));
            case LOADED -> new MirrorEvent.Loaded(readString(in));
            case EXCLUDED -> new MirrorEvent.Excluded(MirrorTable.of(readString(in)));
            case ENCODED ->
                    new MirrorEvent.Encoded(
                            NetworkSerializer.readBytes(in),
                            NetworkSerializer.readBytes(in),
                            NetworkSerializer.readBytes(in),
                            readString(in));
            default -> new MirrorEvent.Boundary();
        };
    }

    private static List<@Nullable String> readCells(DataInputView in) throws IOException {
        List<@Nullable String> cells = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            cells.add(readString(in));
        }
        return cells;
    }
}
