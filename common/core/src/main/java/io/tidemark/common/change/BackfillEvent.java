package io.tidemark.common.change;

import java.util.List;

/**
 * An event of a key index for only some of its readers: the table's rows for those that lack them,
 * or what a second reading has found for the others.
 */
public record BackfillEvent(Event event, List<String> readers) implements Event {}
