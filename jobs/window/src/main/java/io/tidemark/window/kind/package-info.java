/** The kinds of window: how each cuts a partition's rows, and when its windows close. */
@NullMarked
package io.tidemark.window.kind;

import org.jspecify.annotations.NullMarked;
