/** Parts that all of our Flink operators and sources are built from. Internal. */
@NullMarked
package io.tidemark.common.runtime;

import org.jspecify.annotations.NullMarked;
