/** When windows close and rows expire, and the filter that keeps late changes out of a stream. */
@NullMarked
package io.tidemark.common.lateness;

import org.jspecify.annotations.NullMarked;
