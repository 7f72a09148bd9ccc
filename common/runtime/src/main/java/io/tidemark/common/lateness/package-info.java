/** When a row is late or expired, and the filter that keeps expired changes out of a stream. */
@NullMarked
package io.tidemark.common.lateness;

import org.jspecify.annotations.NullMarked;
