/**
 * Tidemark's races against its peers, and the targets that they are held to.
 *
 * <p>{@code first-load}, {@code large-load}, {@code idle}, {@code mirror}, {@code tables} and the
 * second half of {@code join} run whole processes, as {@code bench.speed.database} describes.
 * Unless a race says otherwise, those that run inside the benchmark have this method:
 *
 * <ul>
 *   <li>Workload: seeded changes of 500 meters with a reading each second, of which 8% are updates
 *       and 2% deletes of readings up to an hour old. They come from memory, and no side matches
 *       them by key.
 *   <li>Query: count, avg, min and max for each meter and minute.
 *   <li>Every Flink job has parallelism 1, RocksDB with bloom filters and 256 MiB, and incremental
 *       checkpoints every 10 s. With Kafka or the log, all contestants commit every second, and
 *       every producer has lz4 and batches of 128 KiB.
 *   <li>Stock Flink reuses objects. Its {@code GROUP BY} has the fastest of four tunings:
 *       mini-batches of up to 1 s and a million rows, in one phase.
 *   <li>Timing runs from the first change to the end of the job, with its last checkpoint; or, from
 *       a topic, until a reader sees the right table. After a warm-up, the contestants take turns,
 *       and the median of the rounds counts. CPU seconds are those of the process, which holds the
 *       broker but not PostgreSQL.
 *   <li>State is the whole size of the last checkpoint.
 *   <li>Every result is compared with a recomputation from the rows that are left at the end.
 * </ul>
 */
@NullMarked
package io.tidemark.bench.speed;

import org.jspecify.annotations.NullMarked;
