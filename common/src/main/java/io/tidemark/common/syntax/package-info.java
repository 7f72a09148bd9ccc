/**
 * The grammar of CREATE STREAM and CREATE TOPIC. Expressions stay tokens, for Flink to read.
 * Internal.
 */
@NullMarked
package io.tidemark.common.syntax;

import org.jspecify.annotations.NullMarked;
