/** Compares a reading of a table with what was sent before, and sends the difference in steps. */
@NullMarked
package io.tidemark.common.reconcile;

import org.jspecify.annotations.NullMarked;
