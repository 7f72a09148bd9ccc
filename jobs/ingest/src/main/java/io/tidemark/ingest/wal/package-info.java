/** Log capture on PostgreSQL, through Flink CDC. */
@NullMarked
package io.tidemark.ingest.wal;

import org.jspecify.annotations.NullMarked;
