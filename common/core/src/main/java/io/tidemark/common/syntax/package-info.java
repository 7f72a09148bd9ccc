/**
 * The grammar of {@code CREATE STREAM} and {@code CREATE TOPIC}. Expressions stay tokens, for Flink
 * to read.
 *
 * <p>A standard window is rewritten as a stream here, on its tokens, before Flink sees the
 * statement. Flink's planner classes are hidden, so its plan cannot be changed.
 */
@NullMarked
package io.tidemark.common.syntax;

import org.jspecify.annotations.NullMarked;
