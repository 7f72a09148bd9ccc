/**
 * The Flink source of every method. One thread drives a follower, the watcher and the scans, and
 * reports what they find.
 */
@NullMarked
package io.tidemark.ingest.follow;

import org.jspecify.annotations.NullMarked;
