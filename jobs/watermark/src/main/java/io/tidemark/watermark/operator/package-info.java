/** Runs a stream without a window in Flink. */
@NullMarked
package io.tidemark.watermark.operator;

import org.jspecify.annotations.NullMarked;
