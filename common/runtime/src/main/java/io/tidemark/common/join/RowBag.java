package io.tidemark.common.join;

import static java.util.Objects.requireNonNullElse;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import io.tidemark.common.codec.Bytes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.util.MathUtils;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one input that have one join key, equal ones included.
 *
 * <p>A few rows, such as an order's items, stand in the key's header. Many, such as all sales of a
 * product, are spread by their hash over logs of additions and removals. So a change costs an
 * append however many rows there are, and a reader holds one log at a time.
 */
final class RowBag {
    private static final int MOST_INLINE_BYTES = 1 << 10;
    private static final int MOST_LOG_BYTES = 1 << 18;

    /** Short logs are not worth compacting. */
    private static final int LOG_SLACK = 64;

    private final JoinStore store;
    private final Bytes key;
    private final JoinSpec.Side side;

    private final List<Bytes> inline = new ArrayList<>();

    /** A power of two, or zero while the rows are inline. */
    private int logs;

    private long records;
    private long rows;
    private long bytes;

    /** The log that was read last. An outer join asks for the first one again and again. */
    private int cachedLog = -1;

    private List<Bytes> cachedRows = List.of();

    /** Without a {@code header} it is empty. */
    RowBag(JoinStore store, Bytes key, JoinSpec.Side side, @Nullable ByteReader header) {
        this.store = store;
        this.key = key;
        this.side = side;
        if (header == null) {
            return;
        }
        logs = header.readInt();
        rows = header.readLong();
        bytes = header.readLong();
        records = header.readLong();
        while (logs == 0 && inline.size() < rows) {
            inline.add(new Bytes(header.readBlock()));
        }
    }

    void write(ByteWriter header) {
        header.writeLong(logs).writeLong(rows).writeLong(bytes).writeLong(records);
        inline.forEach(row -> header.writeBlock(row.array()));
    }

    boolean isEmpty() {
        return logs == 0 && rows == 0;
    }

    /** How many parts {@link #part} has. */
    int parts() {
        return Math.max(logs, 1);
    }

    List<Bytes> part(int number) throws Exception {
        if (logs == 0) {
            return inline;
        } else if (cachedLog != number) {
            cachedRows = read(number);
            cachedLog = number;
        }
        return cachedRows;
    }

    /** Takes from the delta any removal that it can tell to be of a row which it does not have. */
    void apply(RowDelta delta) throws Exception {
        if (logs == 0) {
            delta.removed.removeIf(row -> !inline.remove(row));
            inline.addAll(delta.added);
        } else {
            append(delta.removed, false);
            append(delta.added, true);
        }
        count(delta.removed, -1);
        count(delta.added, 1);
        if (logs == 0 ? bytes > MOST_INLINE_BYTES : needsRewrite()) {
            rewrite();
        }
    }

    private void count(List<Bytes> changed, int sign) {
        for (Bytes row : changed) {
            rows += sign;
            bytes += (long) sign * row.array().length;
        }
    }

    /**
     * A rewrite about halves the records or the size of each log, so each change pays a constant
     * share.
     */
    private boolean needsRewrite() {
        return rows <= 0 || records > 2 * rows + LOG_SLACK || bytes > (long) logs * MOST_LOG_BYTES;
    }

    private void rewrite() throws Exception {
        int earlier = logs;
        logs = Math.max(logs, 1);
        while (bytes > (long) logs * MOST_LOG_BYTES / 2) {
            logs *= 2;
        }
        records = 0;
        rows = 0;
        bytes = 0;
        keep(inline);
        inline.clear();
        // The rows of a log stay in it or move to a new one, since the number only doubles.
        for (int number = 0; number < earlier; number++) {
            List<Bytes> held = read(number);
            log(number).clear();
            keep(held);
        }
        logs = rows == 0 ? 0 : logs;
    }

    private void keep(List<Bytes> held) throws Exception {
        append(held, true);
        count(held, 1);
    }

    private void append(List<Bytes> changed, boolean added) throws Exception {
        Map<Integer, ByteWriter> chunks = new HashMap<>();
        for (Bytes row : changed) {
            chunks.computeIfAbsent(
                            MathUtils.murmurHash(row.hashCode()) & (logs - 1),
                            unused -> new ByteWriter().writeLong(added ? 1 : -1))
                    .writeBlock(row.array());
        }
        for (Map.Entry<Integer, ByteWriter> chunk : chunks.entrySet()) {
            log(chunk.getKey()).add(chunk.getValue().toArray());
        }
        records += changed.size();
        cachedLog = -1;
    }

    private List<Bytes> read(int number) throws Exception {
        Map<Bytes, Integer> copies = new HashMap<>();
        for (byte[] chunk : requireNonNullElse(log(number).get(), List.<byte[]>of())) {
            ByteReader in = new ByteReader(chunk);
            int sign = in.readInt();
            while (in.hasMore()) {
                copies.merge(
                        new Bytes(in.readBlock()),
                        Math.max(sign, 0),
                        (held, unused) -> Math.max(held + sign, 0));
            }
        }
        List<Bytes> all = new ArrayList<>(copies.size());
        copies.forEach((row, count) -> all.addAll(Collections.nCopies(count, row)));
        return all;
    }

    private ListState<byte[]> log(int number) throws Exception {
        return store.log(key, 2L * number + (side == JoinSpec.Side.LEFT ? 0 : 1));
    }
}
