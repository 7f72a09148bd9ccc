/** Log capture on MySQL, through Flink CDC. Internal. */
@NullMarked
package io.tidemark.ingest.binlog;

import org.jspecify.annotations.NullMarked;
