package io.tidemark.window.engine;

import io.tidemark.window.aggregate.Aggregate;
import java.io.Serializable;
import java.util.List;

/**
 * What the engine needs to know of a stream.
 *
 * @param entryColumns how many values an entry has
 * @param showsOpen whether windows are shown before they close
 * @param freesClosed whether a closed window is final, so that its state can go
 */
public record WindowSpec(
        Tumbling windows,
        List<Aggregate> aggregates,
        int entryColumns,
        boolean showsOpen,
        boolean freesClosed)
        implements Serializable {}
