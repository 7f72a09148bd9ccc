package io.tidemark.window.tree;

/** Says what lies between two neighbouring entries, such as a session's gap, as a set of bits. */
public interface Seams {
    int between(byte[] earlier, byte[] later);
}
