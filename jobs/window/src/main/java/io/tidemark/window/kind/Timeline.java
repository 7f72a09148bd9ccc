package io.tidemark.window.kind;

import io.tidemark.common.codec.ByteWriter;
import io.tidemark.window.aggregate.Entry;
import io.tidemark.window.aggregate.Moment;
import io.tidemark.window.tree.Tree;
import org.jspecify.annotations.Nullable;

/** The rows that a kind cuts into windows: those of one partition, or of one tumbling window. */
public interface Timeline {
    Tree rows();

    /** What {@link WindowKind#timelineOf} gave for its rows. */
    long number();

    /** The windows that closed by this time are final, and their rows may be gone. */
    long freedMs();

    /** The start of the first window, if its earliest rows live on only as a summary. */
    @Nullable Moment carriedStart();

    default long size() {
        return rows().size();
    }

    default Moment timeAt(long rank) {
        return Entry.time(rows().get(rank));
    }

    /** How many rows are earlier than a time. */
    default long rankOf(long timeMs) {
        return rows().rank(Moment.of(timeMs).write(new ByteWriter()).toArray());
    }
}
