/**
 * The scanner, which reads a table in key order for every method, and the rows that it and the
 * followers find.
 *
 * <p>A <em>scan</em> is one read of a whole table: its snapshot, a <em>heal</em> that has a cause,
 * or an <em>audit</em> that has none.
 */
@NullMarked
package io.tidemark.ingest.scan;

import org.jspecify.annotations.NullMarked;
