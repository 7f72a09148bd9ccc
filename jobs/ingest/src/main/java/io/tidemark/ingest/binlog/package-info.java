/** What log capture needs of a MySQL server: its settings, grants and binary logs. */
@NullMarked
package io.tidemark.ingest.binlog;

import org.jspecify.annotations.NullMarked;
