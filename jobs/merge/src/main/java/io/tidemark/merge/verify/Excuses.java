package io.tidemark.merge.verify;

import io.tidemark.common.change.Clocks;
import io.tidemark.common.change.Event;
import io.tidemark.common.change.EventWire;
import io.tidemark.common.change.LaneSignal;
import io.tidemark.common.change.Progress;
import io.tidemark.common.feed.Leeway;
import io.tidemark.common.runtime.Step;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The leeways of one target, with the times at which they start or end. */
final class Excuses implements Serializable {
    private static final long serialVersionUID = 1L;

    /** See {@link Finding}. */
    record Excuse(String reason, String clocks) {}

    private final List<Leeway.Span> spans;
    private final List<String> reasons;
    private final HashMap<Integer, Long> boundsMs = new HashMap<>();
    private final HashMap<Integer, Long> earlyBoundsMs = new HashMap<>();
    private final HashMap<Integer, Long> restTimesMs = new HashMap<>();

    Excuses(List<Leeway> leeways) {
        this.spans = leeways.stream().map(Leeway::span).toList();
        this.reasons = leeways.stream().map(Leeway::reason).toList();
    }

    /** Adds the signals for {@link #learn} to a target's changes. */
    static DataStream<Event> withBounds(DataStream<Event> changes, List<Leeway> leeways) {
        DataStream<Event> all = changes;
        for (int i = 0; i < leeways.size(); i++) {
            Leeway leeway = leeways.get(i);
            DataStream<Event> progress = leeway.progress();
            if (progress != null) {
                all =
                        all.union(
                                new BoundStep(i, leeway.slot(), leeway.behindMs())
                                        .chainedTo(
                                                new DataStream<>(
                                                        changes.getExecutionEnvironment(),
                                                        progress.getTransformation()),
                                                "bound",
                                                EventWire.TYPE));
            }
        }
        return all;
    }

    void learn(LaneSignal bound) {
        switch (bound.kind()) {
            case EARLY_MARK -> earlyBoundsMs.put(bound.lane(), bound.value());
            case REST -> restTimesMs.put(bound.lane(), bound.value());
            default -> boundsMs.put(bound.lane(), bound.value());
        }
    }

    /**
     * It has no reason if a row of this time must be right. One without a time may be old, but is
     * not taken to be open.
     */
    Excuse at(OptionalLong timeMs, boolean extra) {
        // The real job may have closed more windows than we have, but none beyond every clock and
        // mark.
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
                        case CLOCK -> false;
                    };
            if (covers && spans.get(i) == Leeway.Span.FROM && timeMs.getAsLong() < restTimeMs()) {
                clocks =
                        leewaysOf(Leeway.Span.CLOCK)
                                .mapToObj(earlyBoundsMs::get)
                                .toList()
                                .toString();
            } else if (covers) {
                return new Excuse(reasons.get(i), "");
            }
        }
        return new Excuse("", clocks);
    }

    /** Rows before it are shown once the sources rest. Unset if any stream waits for its mark. */
    private long restTimeMs() {
        return leewaysOf(Leeway.Span.FROM)
                .mapToLong(leeway -> restTimesMs.getOrDefault(leeway, Clocks.UNSET))
                .min()
                .orElse(Clocks.UNSET);
    }

    private IntStream leewaysOf(Leeway.Span span) {
        return IntStream.range(0, spans.size()).filter(leeway -> spans.get(leeway) == span);
    }

    /** Passes on a leeway's time, with its number for the lane. */
    private static final class BoundStep extends Step<Event, Event> {
        private static final long serialVersionUID = 1L;

        private final int leeway;
        private final int slot;
        private final long behindMs;

        BoundStep(int leeway, int slot, long behindMs) {
            this.leeway = leeway;
            this.slot = slot;
            this.behindMs = behindMs;
        }

        @Override
        protected void process(Event event) {
            if (event instanceof Progress progress) {
                long clockMs = progress.clocks().get(slot);
                emit(
                        LaneSignal.mark(
                                leeway, clockMs == Clocks.UNSET ? clockMs : clockMs - behindMs));
                emit(LaneSignal.earlyMark(leeway, progress.early().clocks().get(slot)));
                emit(LaneSignal.rest(leeway, progress.early().restTimes().get(slot)));
            }
        }
    }
}
