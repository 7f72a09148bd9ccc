/** The seeded changelogs, as tables of Tidemark and of stock Flink, and their right answers. */
@NullMarked
package io.tidemark.bench.speed.workload;

import org.jspecify.annotations.NullMarked;
