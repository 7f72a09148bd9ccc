package io.tidemark.window.tree;

/**
 * Predicts where queried ranges will start. A leaf that ends there can be summed and freed whole,
 * without being read. No result depends on the hint.
 */
public interface RangeHints {
    RangeHints UNKNOWN = (earlier, later) -> false;

    boolean liesBetween(byte[] earlier, byte[] later);
}
