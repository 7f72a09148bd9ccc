/** What each stream counts, as Flink metrics and for the summary of a local run. */
@NullMarked
package io.tidemark.common.metrics;

import org.jspecify.annotations.NullMarked;
