/**
 * Compares a target with a recomputation.
 *
 * <p>A <em>tolerance</em> is a reason why a row may rightly differ, such as an open window.
 */
@NullMarked
package io.tidemark.merge.verify;

import org.jspecify.annotations.NullMarked;
