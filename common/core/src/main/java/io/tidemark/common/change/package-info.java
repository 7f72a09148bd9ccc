/**
 * The events that flow between the operators of a job, and their network serializers.
 *
 * <p>A change stays whole: it has the row before and the row after, its two <em>images</em>, with
 * its origin and its snapshot flag. Flink's SQL operators would lose those. A <em>snapshot</em> is
 * the first read of the rows that a table already holds, and not Flink's snapshot of state.
 */
@NullMarked
package io.tidemark.common.change;

import org.jspecify.annotations.NullMarked;
