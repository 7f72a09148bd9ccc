/** What several benchmarks share. */
@NullMarked
package io.tidemark.bench.support;

import org.jspecify.annotations.NullMarked;
