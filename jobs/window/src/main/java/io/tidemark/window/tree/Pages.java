package io.tidemark.window.tree;

import org.jspecify.annotations.Nullable;

/** The store of some trees' nodes. A branch is a page, and a leaf is an append-only log. */
public interface Pages {
    /** A number above zero that no node of these trees has had. */
    long newId();

    byte @Nullable [] page(long id);

    /** Null deletes it. */
    void putPage(long id, byte @Nullable [] page);

    /** The chunks of a log, oldest first. */
    Iterable<byte[]> log(long id);

    /** Must not cost a read of the log. */
    void appendToLog(long id, byte[] chunk);

    void deleteLog(long id);
}
