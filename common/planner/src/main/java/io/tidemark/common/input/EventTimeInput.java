package io.tidemark.common.input;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.eventtime.StreamClock;
import io.tidemark.common.lateness.AllowedLateness;
import io.tidemark.common.normalize.StreamRetention;
import io.tidemark.common.syntax.StreamOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An input that streams can read, because it keeps a clock for each of them. */
public abstract class EventTimeInput extends ChangeInput {
    private final List<StreamClock> clocks = new ArrayList<>();
    private final List<StreamRetention> retentions = new ArrayList<>();
    private final Map<String, StreamOptions> streams = new HashMap<>();

    protected EventTimeInput(TableShape shape) {
        super(shape);
    }

    /**
     * Adds a stream's clock and returns its slot in {@link Clocks}. Call it before {@link
     * #changes}.
     */
    public int addClock(StreamClock clock, AllowedLateness lateness) {
        int slot = addClock(clock);
        if (lateness.options().freesState()) {
            retentions.add(new StreamRetention(clock.stream(), slot, clock.eventTime(), lateness));
        }
        streams.put(clock.stream(), lateness.options());
        return slot;
    }

    /** For a clock by which no row is judged. */
    protected final int addClock(StreamClock clock) {
        clocks.add(clock);
        return clocks.size() - 1;
    }

    protected final List<StreamClock> clocks() {
        return clocks;
    }

    /** One for each stream that frees its state. */
    public final List<StreamRetention> retentions() {
        return retentions;
    }

    /** The options of the streams that read it, by their names. */
    protected final Map<String, StreamOptions> streams() {
        return streams;
    }

    /** Whether some stream skips or rejects changes by its clock. */
    protected final boolean filtersByClock() {
        return streams.values().stream()
                .anyMatch(options -> options.freesState() || options.ignoreDeleteAfterMs() != null);
    }
}
