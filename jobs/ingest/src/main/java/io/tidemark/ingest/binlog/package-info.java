/** Log capture on MySQL, through Flink CDC. */
@NullMarked
package io.tidemark.ingest.binlog;

import org.jspecify.annotations.NullMarked;
