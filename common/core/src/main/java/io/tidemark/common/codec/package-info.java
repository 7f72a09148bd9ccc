/**
 * Byte encodings of the keys and values in state. They sort like their values, and need no Flink.
 */
@NullMarked
package io.tidemark.common.codec;

import org.jspecify.annotations.NullMarked;
