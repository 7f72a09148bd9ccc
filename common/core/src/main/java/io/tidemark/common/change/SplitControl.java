package io.tidemark.common.change;

/**
 * Lets the event-time operator pause the splits of the source reader before it. The reader emits
 * this handle as its first event. The two are chained, so every call runs in the reader's own
 * thread. Behind a source that emits none, the operator has {@link #NONE}.
 */
public non-sealed interface SplitControl extends Event {
    SplitControl NONE =
            new SplitControl() {
                @Override
                public void setPaused(int split, boolean paused) {}

                @Override
                public void setKeptOpen(boolean keptOpen) {}

                @Override
                public void setSuspended(boolean suspended) {}
            };

    void setPaused(int split, boolean paused);

    /** A suspended reader delivers no record of any split, not even one that it has fetched. */
    void setSuspended(boolean suspended);

    /** While it is kept open, a reader that has read all of its input does not end its task. */
    void setKeptOpen(boolean keptOpen);
}
