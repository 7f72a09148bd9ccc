package io.tidemark.ingest.poll;

import io.tidemark.common.change.NetworkSerializer;
import io.tidemark.common.change.NetworkTypeInfo;
import io.tidemark.ingest.table.TableRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.types.StringValue;
import org.jspecify.annotations.Nullable;

/**
 * The rows that one query found in a table, or an event without rows. Pages come in the order read.
 */
record PolledPage(Kind kind, TableRef table, List<PolledRow> rows, long readMs) {
    static final TypeInformation<PolledPage> TYPE =
            new NetworkTypeInfo<>(PolledPage.class, new PageSerializer());

    /** The table of an event that applies to all tables of a server. */
    static final TableRef EVERY_TABLE = new TableRef("", "");

    enum Kind {
        SNAPSHOT_STARTED,
        /** Rows of which none has been sent before. */
        SNAPSHOT,
        SNAPSHOT_ENDED,
        /** Rows that may have changed. */
        CHANGES,
        /** Every row that exists from now until the comparison's end will be sent by then. */
        COMPARISON_STARTED,
        COMPARISON,
        COMPARISON_ENDED
    }

    static PolledPage of(Kind kind, TableRef table, List<PolledRow> rows) {
        return new PolledPage(kind, table, rows, System.currentTimeMillis());
    }

    static PolledPage event(Kind kind, TableRef table) {
        return of(kind, table, List.of());
    }

    @SuppressWarnings("EnumOrdinal") // Sender and receiver run the same code.
    private record PageSerializer() implements NetworkSerializer<PolledPage> {
        @Override
        public void write(PolledPage page, DataOutputView out) throws IOException {
            out.writeByte(page.kind.ordinal());
            out.writeUTF(page.table.namespace());
            out.writeUTF(page.table.name());
            out.writeLong(page.readMs);
            out.writeInt(page.rows.size());
            for (PolledRow row : page.rows) {
                out.writeByte(row.kind().ordinal());
                out.writeLong(row.commitMs());
                out.writeShort(row.cells().size());
                for (String cell : row.cells()) {
                    StringValue.writeString(cell, out);
                }
            }
        }

        @Override
        public PolledPage read(DataInputView in) throws IOException {
            Kind kind = Kind.values()[in.readByte()];
            TableRef table = new TableRef(in.readUTF(), in.readUTF());
            long readMs = in.readLong();
            List<PolledRow> rows = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                PolledRow.Kind rowKind = PolledRow.Kind.values()[in.readByte()];
                long commitMs = in.readLong();
                @Nullable String[] cells = new String[in.readShort()];
                for (int i = 0; i < cells.length; i++) {
                    cells[i] = StringValue.readString(in);
                }
                rows.add(new PolledRow(rowKind, Arrays.asList(cells), commitMs));
            }
            return new PolledPage(kind, table, rows, readMs);
        }
    }
}
