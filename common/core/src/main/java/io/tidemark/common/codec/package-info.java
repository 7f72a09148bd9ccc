/**
 * Byte encodings of the keys and values in state. They sort like their values, and need no Flink.
 *
 * <p>Whatever outlives a job starts with the version of its {@link VersionedFormat}. State has no
 * Kryo and no Java serialization, so that every later release can read it.
 */
@NullMarked
package io.tidemark.common.codec;

import org.jspecify.annotations.NullMarked;
