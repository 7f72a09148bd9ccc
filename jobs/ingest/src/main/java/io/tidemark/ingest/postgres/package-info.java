/** Log capture on PostgreSQL, through Flink CDC. Internal. */
@NullMarked
package io.tidemark.ingest.postgres;

import org.jspecify.annotations.NullMarked;
