/**
 * Byte formats of keys and values that do not depend on Flink. They are stored in state. Internal.
 */
@NullMarked
package io.tidemark.common.bytes;

import org.jspecify.annotations.NullMarked;
