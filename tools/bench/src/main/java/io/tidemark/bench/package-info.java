/**
 * The benchmark: Tidemark beside its peers, with every result checked.
 *
 * <p>A <em>race</em> times Tidemark and its <em>peers</em> on the same work. {@code bench.speed}
 * gives the method of the races, and each race's class its workload and peers. The other parts are
 * in {@code bench.scale}, {@code bench.capture} (with {@code heal} and {@code large}), {@code
 * bench.merge} and {@code bench.topics}. {@code bin/bench --help} lists the options that size and
 * narrow them. The exit code is 1 if a result of Tidemark is wrong.
 *
 * <p>The heap is 1 GiB, the servers share the machine's cores, and RocksDB's partitioned indexes
 * are on. Single runs vary by a quarter or more, and machines by up to twice, so only ratios within
 * one run count. docs/performance.md has the figures.
 */
@NullMarked
package io.tidemark.bench;

import org.jspecify.annotations.NullMarked;
