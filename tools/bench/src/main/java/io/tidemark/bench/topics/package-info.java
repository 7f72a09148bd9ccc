/** The benchmark of {@code subscribe} and {@code serve}. Internal. */
@NullMarked
package io.tidemark.bench.topics;

import org.jspecify.annotations.NullMarked;
