/**
 * The bridge to Flink's SQL planner, used only through the interfaces that a stock distribution
 * shows. Internal.
 */
@NullMarked
package io.tidemark.common.sql;

import org.jspecify.annotations.NullMarked;
