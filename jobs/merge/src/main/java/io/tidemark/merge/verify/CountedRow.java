package io.tidemark.merge.verify;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row as comparable texts, and how often a table has it. */
record CountedRow(List<@Nullable String> cells, long count) {
    byte[] toBytes() {
        ByteWriter out = new ByteWriter().writeLong(count);
        for (String cell : cells) {
            if (cell == null) {
                out.writeNull();
            } else {
                out.writeText(cell);
            }
        }
        return out.toArray();
    }

    static CountedRow of(byte[] bytes) {
        ByteReader in = new ByteReader(bytes);
        long count = in.readLong();
        List<@Nullable String> cells = new ArrayList<>();
        while (in.hasMore()) {
            cells.add(in.readNull() ? null : in.readText());
        }
        return new CountedRow(cells, count);
    }
}
