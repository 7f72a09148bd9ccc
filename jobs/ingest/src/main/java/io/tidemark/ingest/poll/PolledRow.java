package io.tidemark.ingest.poll;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A row as one query saw it.
 *
 * @param cells the declared columns as text; of a row that is gone, at least its key
 * @param commitMs when it was changed, or 0 if that is not known
 */
record PolledRow(Kind kind, List<@Nullable String> cells, long commitMs) {
    enum Kind {
        /** The table has the row. */
        PRESENT,
        /** As {@link #PRESENT}, and the row is known to have had other values. */
        UPDATED,
        GONE
    }

    PolledRow as(Kind other) {
        return new PolledRow(other, cells, commitMs);
    }

    Bytes key(List<Integer> columns) {
        ByteWriter key = new ByteWriter();
        columns.forEach(column -> key.writeText(requireNonNull(cells.get(column))));
        return new Bytes(key.toArray());
    }

    /** A row that is gone, by its {@link #key}. */
    static PolledRow gone(Bytes key, TableShape shape) {
        ByteReader in = new ByteReader(key.array());
        return gone(shape.key().stream().map(column -> in.readText()).toList(), shape, 0);
    }

    static PolledRow gone(List<@Nullable String> key, TableShape shape, long commitMs) {
        @Nullable String[] cells = new String[shape.rowType().getFieldCount()];
        for (int i = 0; i < key.size(); i++) {
            cells[shape.key().get(i)] = key.get(i);
        }
        return new PolledRow(Kind.GONE, Arrays.asList(cells), commitMs);
    }

    /** A hash of all values. It is stored, so the recipe must never change. */
    long digest() {
        ByteWriter all = new ByteWriter().writeLong(kind == Kind.GONE ? 0 : 1);
        cells.forEach(cell -> all.writeOptional(cell == null ? null : cell.getBytes(UTF_8)));
        UUID hash = UUID.nameUUIDFromBytes(all.toArray());
        return hash.getMostSignificantBits() ^ hash.getLeastSignificantBits();
    }
}
