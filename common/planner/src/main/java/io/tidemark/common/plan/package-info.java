/** Turns the statements of a script into one Flink job. */
@NullMarked
package io.tidemark.common.plan;

import org.jspecify.annotations.NullMarked;
