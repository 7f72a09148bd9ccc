package io.tidemark.merge.verify;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventSerializer;
import io.tidemark.common.change.SplitEvent;
import io.tidemark.common.change.WatermarkEvent;
import io.tidemark.common.input.Tolerance;
import io.tidemark.common.runtime.BaseOperator;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The tolerances of one target, with the times at which they start or end. */
final class TargetTolerances implements Serializable {
    /** See {@link Finding}. */
    record Match(String reason, String clocks) {
        Finding finding(Finding.Kind kind, String key, String expected, String found) {
            return new Finding(kind, key, expected, found, reason, clocks, "");
        }
    }

    static final String LOG = "'updates' makes it a log of past changes";
    static final Match NONE = new Match("", "");
    static final Match KEPT = new Match("'deletes' = 'ignore' keeps deleted rows", "");

    private final List<Tolerance.Span> spans;
    private final List<String> reasons;
    private final HashMap<Integer, Long> boundsMs = new HashMap<>();
    private final HashMap<Integer, Long> earlyBoundsMs = new HashMap<>();
    private final HashMap<Integer, Long> restTimesMs = new HashMap<>();

    TargetTolerances(List<Tolerance> tolerances) {
        this.spans = tolerances.stream().map(Tolerance::span).toList();
        this.reasons = tolerances.stream().map(Tolerance::reason).toList();
    }

    /** Adds the events for {@link #learn} to a target's changes. */
    static DataStream<Event> withBounds(DataStream<Event> changes, List<Tolerance> tolerances) {
        DataStream<Event> all = changes;
        for (int i = 0; i < tolerances.size(); i++) {
            Tolerance tolerance = tolerances.get(i);
            DataStream<Event> progress = tolerance.progress();
            if (progress != null) {
                DataStream<Event> input =
                        new DataStream<>(
                                changes.getExecutionEnvironment(), progress.getTransformation());
                BoundOperator bound = new BoundOperator(i, tolerance.slot(), tolerance.behindMs());
                all = all.union(bound.chainedTo(input, "bound", EventSerializer.TYPE));
            }
        }
        return all;
    }

    void learn(SplitEvent bound) {
        switch (bound.kind()) {
            case EARLY_WATERMARK -> earlyBoundsMs.put(bound.split(), bound.value());
            case REST -> restTimesMs.put(bound.split(), bound.value());
            default -> boundsMs.put(bound.split(), bound.value());
        }
    }

    /**
     * It has no reason if a row of this time must be right. One without a time may be old, but is
     * not taken to be open.
     */
    Match at(OptionalLong timeMs, boolean extra) {
        // The real job may have closed more windows than we have, but none beyond every clock and
        // watermark.
        long lastOpenMs =
                extra
                        ? boundsMs.values().stream().max(Long::compare).orElse(Clocks.UNSET)
                        : Long.MAX_VALUE;
        String clocks = "";
        for (int i = 0; i < spans.size(); i++) {
            Long boundMs = boundsMs.get(i);
            boolean covers =
                    switch (spans.get(i)) {
                        case ALL -> true;
                        case UP_TO ->
                                boundMs != null
                                        && boundMs != Clocks.UNSET
                                        && timeMs.orElse(boundMs) <= boundMs;
                        case FROM ->
                                boundMs != null
                                        && timeMs.isPresent()
                                        && timeMs.getAsLong() >= boundMs
                                        && timeMs.getAsLong() <= lastOpenMs;
                        case CLOCK, UNCLOSED -> false;
                    };
            if (covers
                    && spans.get(i) == Tolerance.Span.FROM
                    && timeMs.getAsLong() < restTimeMs()) {
                clocks =
                        tolerancesOf(Tolerance.Span.CLOCK)
                                .mapToObj(earlyBoundsMs::get)
                                .toList()
                                .toString();
            } else if (covers) {
                return new Match(reasons.get(i), "");
            }
        }
        return new Match("", clocks);
    }

    /**
     * Rows before it are emitted once the sources rest. Unset if a stream waits for its watermark.
     */
    private long restTimeMs() {
        return tolerancesOf(Tolerance.Span.FROM)
                .mapToLong(tolerance -> restTimesMs.getOrDefault(tolerance, Clocks.UNSET))
                .min()
                .orElse(Clocks.UNSET);
    }

    private IntStream tolerancesOf(Tolerance.Span span) {
        return IntStream.range(0, spans.size()).filter(tolerance -> spans.get(tolerance) == span);
    }

    /** Passes on a tolerance's time, with its number for the split. */
    private static final class BoundOperator extends BaseOperator<Event, Event> {
        private final int tolerance;
        private final int slot;
        private final long behindMs;

        BoundOperator(int tolerance, int slot, long behindMs) {
            this.tolerance = tolerance;
            this.slot = slot;
            this.behindMs = behindMs;
        }

        @Override
        protected void process(Event event) {
            if (event instanceof WatermarkEvent progress) {
                long clockMs = progress.clocks().get(slot);
                emit(
                        SplitEvent.watermark(
                                tolerance, clockMs == Clocks.UNSET ? clockMs : clockMs - behindMs));
                emit(SplitEvent.earlyWatermark(tolerance, progress.early().clocks().get(slot)));
                emit(SplitEvent.rest(tolerance, progress.early().restTimes().get(slot)));
            }
        }
    }
}
