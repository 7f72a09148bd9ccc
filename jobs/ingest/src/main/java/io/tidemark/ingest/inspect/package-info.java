/** Inspects a live table, so that {@code init} can write a script for it. */
@NullMarked
package io.tidemark.ingest.inspect;

import org.jspecify.annotations.NullMarked;
