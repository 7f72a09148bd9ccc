/**
 * How time and memory grow with a stream's size.
 *
 * <p>Each figure is one run of a whole job with its key index, on inserts in time order, with
 * count, sum and max and the Flink settings of the races. The heap is measured after the last row
 * and a full collection. Results are compared with a recomputation by their number and a checksum.
 *
 * <p>The state is the size of a canonical savepoint, key index included. A native one is
 * compressed, but also holds freed entries until RocksDB compacts them.
 */
@NullMarked
package io.tidemark.bench.scale;

import org.jspecify.annotations.NullMarked;
