package io.tidemark.common.change;

import java.util.List;

/**
 * A row that a table already had, for the readers that an edit has added. The others pass it over.
 */
public record History(Change insert, List<String> readers) implements Event {}
