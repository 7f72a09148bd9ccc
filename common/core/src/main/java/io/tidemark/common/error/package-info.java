/**
 * The two exceptions that users see, and how other failures are put into words.
 *
 * <p>A <em>refusal</em> ends a job without a restart, because going on would do harm. An error for
 * bad input gives its place, its cause and the remedy.
 */
@NullMarked
package io.tidemark.common.error;

import org.jspecify.annotations.NullMarked;
