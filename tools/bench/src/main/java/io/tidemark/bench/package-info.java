/**
 * The benchmark: Tidemark beside stock Flink SQL, on one seeded changelog, with both results
 * checked.
 */
@NullMarked
package io.tidemark.bench;

import org.jspecify.annotations.NullMarked;
