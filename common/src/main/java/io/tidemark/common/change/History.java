package io.tidemark.common.change;

import java.util.List;

/**
 * A row that a table already had, or the start of those rows, for the readers that an edit has
 * added. The others pass it over.
 */
public record History(Event event, List<String> readers) implements Event {}
