package io.tidemark.common.change;

import java.util.List;

/**
 * Addresses an event from the key index to only some of the statements that read a table: stored
 * rows to a statement that is new or being rebuilt, or the findings of a re-snapshot to the others.
 */
public record BackfillEvent(Event event, List<String> readers) implements Event {}
