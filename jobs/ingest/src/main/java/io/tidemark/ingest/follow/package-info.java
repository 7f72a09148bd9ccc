/**
 * The Flink source of every method. One thread drives a follower, the watcher and the scans, and
 * reports what they find.
 *
 * <p>A <em>follower</em> finds a source's changes: it is the reader of a log, or the polls. All
 * reports pass through the one thread, so no change can overtake a scanned row. Threads beside it
 * read and convert the scans' pages.
 */
@NullMarked
package io.tidemark.ingest.follow;

import org.jspecify.annotations.NullMarked;
