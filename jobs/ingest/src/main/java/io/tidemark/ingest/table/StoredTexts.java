package io.tidemark.ingest.table;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;

/** A list of texts in a stored format: their number, and then each. */
public final class StoredTexts {
    private StoredTexts() {}

    public static ByteWriter write(Collection<String> texts, ByteWriter out) {
        out.writeLong(texts.size());
        texts.forEach(out::writeText);
        return out;
    }

    public static List<String> read(ByteReader in) {
        return read(in, ByteReader::readText);
    }

    /** Any other list that starts with its size. */
    public static <T> List<T> read(ByteReader in, Function<ByteReader, T> element) {
        List<T> all = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            all.add(element.apply(in));
        }
        return all;
    }
}
