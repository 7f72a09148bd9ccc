package io.tidemark.ingest.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.codec.ByteWriter;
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
public record TextRow(boolean gone, List<@Nullable String> cells, long commitMs) {
    public static TextRow gone(List<@Nullable String> key, TableShape shape, long commitMs) {
        @Nullable String[] cells = new String[shape.rowType().getFieldCount()];
        for (int i = 0; i < key.size(); i++) {
            cells[shape.key().get(i)] = key.get(i);
        }
        return new TextRow(true, Arrays.asList(cells), commitMs);
    }

    /** A hash of all values. It is stored, so the recipe must never change. */
    public long digest() {
        ByteWriter all = new ByteWriter().writeLong(gone ? 0 : 1);
        cells.forEach(cell -> all.writeOptional(cell == null ? null : cell.getBytes(UTF_8)));
        UUID hash = UUID.nameUUIDFromBytes(all.toArray());
        return hash.getMostSignificantBits() ^ hash.getLeastSignificantBits();
    }
}
