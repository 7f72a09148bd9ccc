package io.tidemark.window.tree;

/** Classifies the boundary between two neighbouring entries, such as a session's gap, as bits. */
public interface BoundaryFinder {
    int between(byte[] earlier, byte[] later);
}
