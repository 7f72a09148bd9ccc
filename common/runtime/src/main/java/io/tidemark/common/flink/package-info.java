/**
 * The one place where operators reach past Flink's operator API, into the task, the timer service
 * and the state backend. {@code FlinkRuntimeAssumptionsTest} checks what it assumes.
 */
@NullMarked
package io.tidemark.common.flink;

import org.jspecify.annotations.NullMarked;
