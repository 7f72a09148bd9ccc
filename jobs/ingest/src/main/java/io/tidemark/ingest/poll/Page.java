package io.tidemark.ingest.poll;

import io.tidemark.common.runtime.Wire;
import io.tidemark.common.runtime.WireType;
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

/** The rows that one query found in a table, or news without rows. Pages come in the order read. */
record Page(Kind kind, TableRef table, List<Sighting> rows, long readMs) {
    static final TypeInformation<Page> TYPE = new WireType<>(Page.class, new PageWire());

    /** The table of the news that holds for all tables of a server. */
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

    static Page of(Kind kind, TableRef table, List<Sighting> rows) {
        return new Page(kind, table, rows, System.currentTimeMillis());
    }

    static Page news(Kind kind, TableRef table) {
        return of(kind, table, List.of());
    }

    @SuppressWarnings("EnumOrdinal") // Both ends of a wire run the same code.
    private record PageWire() implements Wire<Page> {
        @Override
        public void write(Page page, DataOutputView out) throws IOException {
            out.writeByte(page.kind.ordinal());
            out.writeUTF(page.table.namespace());
            out.writeUTF(page.table.name());
            out.writeLong(page.readMs);
            out.writeInt(page.rows.size());
            for (Sighting row : page.rows) {
                out.writeByte(row.kind().ordinal());
                out.writeLong(row.commitMs());
                out.writeShort(row.cells().size());
                for (String cell : row.cells()) {
                    StringValue.writeString(cell, out);
                }
            }
        }

        @Override
        public Page read(DataInputView in) throws IOException {
            Kind kind = Kind.values()[in.readByte()];
            TableRef table = new TableRef(in.readUTF(), in.readUTF());
            long readMs = in.readLong();
            List<Sighting> rows = new ArrayList<>();
            for (int left = in.readInt(); left > 0; left--) {
                Sighting.Kind sighted = Sighting.Kind.values()[in.readByte()];
                long commitMs = in.readLong();
                @Nullable String[] cells = new String[in.readShort()];
                for (int i = 0; i < cells.length; i++) {
                    cells[i] = StringValue.readString(in);
                }
                rows.add(new Sighting(sighted, Arrays.asList(cells), commitMs));
            }
            return new Page(kind, table, rows, readMs);
        }
    }
}
