/**
 * Turns the statements of a script into one Flink job.
 *
 * <p>{@code common} knows no job: it finds a job's {@code Connector} or {@code StreamPlanner}
 * through {@link java.util.ServiceLoader}. <em>Stock</em> means Flink's own, as in a stock
 * connector or distribution.
 */
@NullMarked
package io.tidemark.common.plan;

import org.jspecify.annotations.NullMarked;
