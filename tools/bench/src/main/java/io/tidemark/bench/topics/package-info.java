/** The benchmark of {@code subscribe} and {@code serve}. */
@NullMarked
package io.tidemark.bench.topics;

import org.jspecify.annotations.NullMarked;
