/**
 * The races that read or write PostgreSQL.
 *
 * <p>Whole processes have a heap of 1 GiB, and their CPU seconds leave out the broker and
 * PostgreSQL. The peer has the same garbage collector and heap options, and also commits every
 * second. It lacks what only {@code bin/tidemark} brings: an archive of loaded classes, limits on
 * the JIT compiler's inlining, and our defaults for compression and compaction.
 */
@NullMarked
package io.tidemark.bench.speed.database;

import org.jspecify.annotations.NullMarked;
