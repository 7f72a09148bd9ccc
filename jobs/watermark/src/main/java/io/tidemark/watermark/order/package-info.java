/** Puts changes in event-time order. Knows Flink's rows, but nothing of its runtime. */
@NullMarked
package io.tidemark.watermark.order;

import org.jspecify.annotations.NullMarked;
