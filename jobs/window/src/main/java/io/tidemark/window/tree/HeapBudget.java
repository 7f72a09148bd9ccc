package io.tidemark.window.tree;

import java.util.ArrayDeque;
import java.util.Deque;

/** Estimates the heap that trees use, and evicts sorted leaves when they exceed their share. */
public final class HeapBudget {
    /**
     * The sizes of trees, and of what is cached of them.
     *
     * @param bytes past this, the owner saves its trees, and perhaps lets go of them
     * @param leafRows about how many rows are read again when a summary has gone stale
     * @param inlineBytes a log of up to this size stays in its parent's page
     */
    public record Limits(long bytes, int leafRows, int fanOut, int inlineBytes) {
        public static final Limits DEFAULT = new Limits(64L << 20, 256, 32, 256);
    }

    final Limits limits;
    private final Deque<Leaf> sortedLeaves = new ArrayDeque<>();
    private long nodeBytes;
    private long unsavedBytes;
    private long sortedBytes;
    private long roomBytes;

    public HeapBudget(Limits limits) {
        this.limits = limits;
        this.roomBytes = limits.bytes();
    }

    /** Replaces {@link Limits#bytes}. */
    public void fitInto(long bytes) {
        roomBytes = bytes;
    }

    /** Counts what stays on the heap until the owner lets go of it. */
    public void hold(long bytes) {
        nodeBytes += bytes;
    }

    /** Counts what stays on the heap until it is saved. */
    public void buffer(long bytes) {
        unsavedBytes += bytes;
    }

    public long roomBytes() {
        return roomBytes;
    }

    public boolean isFull() {
        return nodeBytes + unsavedBytes > roomBytes;
    }

    public void saved() {
        unsavedBytes = 0;
    }

    /** Says that the owner has let go of all its trees. */
    public void released() {
        nodeBytes = 0;
        unsavedBytes = 0;
        sortedBytes = 0;
        sortedLeaves.clear();
    }

    /** Whether saving alone would leave too little room. */
    public boolean isMostlyHeld() {
        return nodeBytes > roomBytes / 2;
    }

    void addSorted(Leaf leaf) {
        sortedLeaves.add(leaf);
    }

    void growSorted(long bytes) {
        sortedBytes += bytes;
        while (sortedBytes > roomBytes / 2 && sortedLeaves.size() > 1) {
            sortedBytes -= sortedLeaves.remove().forgetSorted();
        }
    }
}
