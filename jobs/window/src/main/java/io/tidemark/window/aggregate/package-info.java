/**
 * Aggregate functions that stay exact when rows are taken back. Plain Java.
 *
 * <p>{@code count(DISTINCT)}, {@code percentile} and {@code mode} each keep a sorted copy of the
 * values of one tumbling window, or of a partition's last computed window. A correction of another
 * window sorts that one anew. A bare column beside {@code mode} searches the window.
 */
@NullMarked
package io.tidemark.window.aggregate;

import org.jspecify.annotations.NullMarked;
