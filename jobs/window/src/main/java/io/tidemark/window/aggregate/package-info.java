/** Aggregate functions that stay exact when rows are taken back. Plain Java. */
@NullMarked
package io.tidemark.window.aggregate;

import org.jspecify.annotations.NullMarked;
