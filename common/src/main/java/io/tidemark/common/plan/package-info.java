/** Turns the statements of a script into one Flink job. Internal. */
@NullMarked
package io.tidemark.common.plan;

import org.jspecify.annotations.NullMarked;
