package io.tidemark.common.metrics;

import io.tidemark.common.codec.ByteReader;
import io.tidemark.common.codec.ByteWriter;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;

/** What one subtask, or a whole job, has counted for one stream since the job's first start. */
public final class StreamStatistics implements Serializable {
    private final String stream;
    private final long[] counts = new long[StreamCounter.values().length];
    private final LatenessBuckets lateness = new LatenessBuckets();

    StreamStatistics(String stream) {
        this.stream = stream;
    }

    /** Adds up the figures among a job's accumulators, for each stream in the order of names. */
    public static List<StreamStatistics> among(Collection<Object> accumulators) {
        Map<String, StreamStatistics> byStream = new TreeMap<>();
        for (Object accumulator : accumulators) {
            if (accumulator instanceof StreamStatistics part) {
                byStream.computeIfAbsent(part.stream, StreamStatistics::new).add(part);
            }
        }
        return List.copyOf(byStream.values());
    }

    public String stream() {
        return stream;
    }

    /** Counts one change of the input, with its one outcome. */
    public void countIn(StreamCounter outcome) {
        add(StreamCounter.IN, 1);
        add(outcome, 1);
    }

    @SuppressWarnings("EnumOrdinal") // This is the hot path, and no ordinal is stored.
    public void add(StreamCounter count, long more) {
        counts[count.ordinal()] += more;
    }

    @SuppressWarnings("EnumOrdinal")
    public long get(StreamCounter count) {
        return counts[count.ordinal()];
    }

    /** Records a row's lateness: the stream's event time minus the row's. */
    public void addLateness(long latenessMs) {
        lateness.add(latenessMs, 1);
    }

    /** A round WATERMARK with which at most one row in 1,000 would have been late, if any came. */
    public OptionalLong coveringWatermarkDelayMs() {
        long rows = lateness.rows();
        return rows == 0
                ? OptionalLong.empty()
                : OptionalLong.of(lateness.coveringMs(rows - rows / 1000));
    }

    public long insertsAndUpdatesBehindClock() {
        return lateness.rows() - lateness.punctualRows();
    }

    /** A round time that no row was later than. */
    public long longestLatenessMs() {
        return lateness.coveringMs(lateness.rows());
    }

    LatenessBuckets lateness() {
        return lateness;
    }

    void add(StreamStatistics other) {
        Arrays.setAll(counts, i -> counts[i] + other.counts[i]);
        lateness.add(other.lateness);
    }

    void write(ByteWriter out) {
        lateness.write(out);
        for (StreamCounter count : StreamCounter.values()) {
            out.writeText(count.name()).writeLong(get(count));
        }
    }

    void addStored(ByteReader in) {
        lateness.addStored(in);
        while (in.hasMore()) {
            add(StreamCounter.valueOf(in.readText()), in.readLong());
        }
    }
}
