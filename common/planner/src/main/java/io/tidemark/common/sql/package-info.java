/**
 * The bridge to Flink's SQL planner. No other package touches the Table API's internals or reads
 * the planner's operators. {@code PlannerAssumptionsTest} checks what it assumes.
 *
 * <p>No module imports Flink's planner or Calcite, which a stock distribution hides. Flink plans a
 * query that only projects and filters, and a join ahead of a stream, but the generated code runs
 * inside our operators, which keep changes whole. Other queries run as Flink's own operators.
 */
@NullMarked
package io.tidemark.common.sql;

import org.jspecify.annotations.NullMarked;
