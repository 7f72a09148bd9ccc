package io.tidemark.window.engine;

import org.jspecify.annotations.Nullable;

/** Where panes outlive the heap. A pane has one header, and one log for each of its segments. */
public interface PaneStore {
    byte @Nullable [] header(PaneId pane) throws Exception;

    /** Null deletes it. */
    void putHeader(PaneId pane, byte @Nullable [] header) throws Exception;

    /** The chunks of a log, oldest first. */
    Iterable<byte[]> log(PaneId pane, int segment) throws Exception;

    /** Must not cost a read of the log. */
    void appendToLog(PaneId pane, int segment, byte[] chunk) throws Exception;

    void deleteLog(PaneId pane, int segment) throws Exception;

    /** Asks for {@link IntervalEngine#close} once the mark has reached {@code endMs}. */
    void closeAt(PaneId pane, long endMs) throws Exception;
}
