/** The benchmark of capture: a large snapshot and a large transaction, by each method. */
@NullMarked
package io.tidemark.bench.capture;

import org.jspecify.annotations.NullMarked;
