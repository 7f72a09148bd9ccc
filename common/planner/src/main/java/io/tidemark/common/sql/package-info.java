/**
 * The bridge to Flink's SQL planner. No other package touches the Table API's internals or reads
 * the planner's operators. {@code PlannerAssumptionsTest} checks what it assumes.
 */
@NullMarked
package io.tidemark.common.sql;

import org.jspecify.annotations.NullMarked;
