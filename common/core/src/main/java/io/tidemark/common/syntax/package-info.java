/**
 * The grammar of {@code CREATE STREAM} and {@code CREATE TOPIC}. Expressions stay tokens, for Flink
 * to read.
 */
@NullMarked
package io.tidemark.common.syntax;

import org.jspecify.annotations.NullMarked;
