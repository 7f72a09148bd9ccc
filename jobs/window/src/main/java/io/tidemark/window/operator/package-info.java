/** The two Flink operators of a stream, on either side of its shuffle. */
@NullMarked
package io.tidemark.window.operator;

import org.jspecify.annotations.NullMarked;
