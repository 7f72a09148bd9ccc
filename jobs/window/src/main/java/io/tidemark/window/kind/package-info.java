/**
 * The kinds of window: how each cuts the ordered rows of a partition, and what a change can alter.
 */
@NullMarked
package io.tidemark.window.kind;

import org.jspecify.annotations.NullMarked;
