/** What all streams share, with or without a window: which changes count, and when rows expire. */
@NullMarked
package io.tidemark.common.stream;

import org.jspecify.annotations.NullMarked;
