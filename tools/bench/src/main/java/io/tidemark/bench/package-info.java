/**
 * The benchmark: Tidemark beside stock Flink SQL, on one seeded changelog, with both results
 * checked. Internal.
 */
@NullMarked
package io.tidemark.bench;

import org.jspecify.annotations.NullMarked;
