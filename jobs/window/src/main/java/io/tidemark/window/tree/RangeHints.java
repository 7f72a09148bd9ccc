package io.tidemark.window.tree;

/**
 * Says where the ranges that a tree is asked about will start. Leaves that end there are summed up
 * and freed whole, without being read. It is a hint, on which no answer depends.
 */
public interface RangeHints {
    RangeHints UNKNOWN = (earlier, later) -> false;

    boolean liesBetween(byte[] earlier, byte[] later);
}
