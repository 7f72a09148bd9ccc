package io.tidemark.common.feed;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.clock.StreamClock;
import java.util.ArrayList;
import java.util.List;

/** A feed that streams can read, because it keeps a clock for each of them. */
public abstract class ClockedFeed extends ChangeFeed {
    private final List<StreamClock> clocks = new ArrayList<>();
    private boolean expiresRows;

    protected ClockedFeed(TableShape shape) {
        super(shape);
    }

    /**
     * Adds a stream's clock, before the feed is wired, and gives its slot in {@link Clocks}.
     *
     * @param expires whether the stream rejects rows by this clock
     */
    public final int addClock(StreamClock clock, boolean expires) {
        demandBeforeImages();
        expiresRows |= expires;
        clocks.add(clock);
        return clocks.size() - 1;
    }

    protected final List<StreamClock> clocks() {
        return clocks;
    }

    protected final boolean expiresRows() {
        return expiresRows;
    }
}
