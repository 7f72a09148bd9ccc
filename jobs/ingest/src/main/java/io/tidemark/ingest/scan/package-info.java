/**
 * The scanner, which reads a table in key order for every method, and the rows that it and the
 * followers find.
 */
@NullMarked
package io.tidemark.ingest.scan;

import org.jspecify.annotations.NullMarked;
