/**
 * The benchmark of merge: one large checkpoint, and small commits into a large table.
 *
 * <p>The checkpoint goes into an empty {@code upsert} table, and a tenth of its changes are
 * updates. The peer is the database's own {@code INSERT ... SELECT} of generated rows, which fills
 * that table up to {@code --rows}. Then commits of 100 changes with random keys go in turns into
 * that table and one that starts empty, and the median of 15 counts.
 */
@NullMarked
package io.tidemark.bench.merge;

import org.jspecify.annotations.NullMarked;
