package io.tidemark.bench.speed.workload;

import static java.util.Objects.requireNonNull;

import io.tidemark.bench.speed.race.FlinkJob;
import io.tidemark.bench.speed.race.Lap;
import io.tidemark.bench.speed.race.Stopwatch;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * A workload that the jobs of this process read, one at a time, through the connectors of this
 * package.
 */
public final class Playback implements AutoCloseable {
    private static final Duration CRAWL = Duration.ofMillis(50);

    private static volatile @Nullable Playback current;

    private final Workload workload;
    private volatile @Nullable Stopwatch stopwatch;
    private volatile int crawlFrom = Integer.MAX_VALUE;
    private volatile boolean crawling;

    private Playback(Workload workload) {
        this.workload = workload;
    }

    public static Playback of(Workload workload) {
        Playback playback = new Playback(workload);
        current = playback;
        return playback;
    }

    static Playback current() {
        return requireNonNull(current);
    }

    Workload workload() {
        return workload;
    }

    /** The numbers of the changes, in order. The reader must call {@link #reach} with each. */
    DataStream<Long> positions(StreamExecutionEnvironment environment) {
        return environment.fromSequence(0, workload.size() - 1L).setParallelism(1).uid("workload");
    }

    void reach(int position) {
        if (position == 0) {
            stopwatch = Stopwatch.start();
        } else if (position >= crawlFrom) {
            crawling = true;
            LockSupport.parkNanos(CRAWL.toNanos());
        }
    }

    /**
     * Slows the source to a crawl from this change on. A source that blocked could not take part in
     * a savepoint.
     */
    public void crawlFrom(int position) {
        crawlFrom = position;
    }

    public boolean isCrawling() {
        return crawling;
    }

    /**
     * Waits for a job's end, and times it from its first change, which leaves out planning and
     * start-up.
     */
    public Lap lapOf(FlinkJob job) throws Exception {
        job.awaitEnd();
        return requireNonNull(stopwatch).lap(workload.size());
    }

    @Override
    public void close() {
        current = null;
    }
}
