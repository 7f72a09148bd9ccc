/** The bridge to Flink's SQL planner. No other package touches the Table API's internals. */
@NullMarked
package io.tidemark.common.sql;

import org.jspecify.annotations.NullMarked;
