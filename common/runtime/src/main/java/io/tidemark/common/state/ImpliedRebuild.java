package io.tidemark.common.state;

/** Ends a planning that has found a stream which must be rebuilt too, so that it starts over. */
public final class ImpliedRebuild extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ImpliedRebuild(String stream) {
        super(stream, null, false, false);
    }
}
