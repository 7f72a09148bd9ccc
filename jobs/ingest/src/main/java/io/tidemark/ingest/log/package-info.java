/** What log capture has in common on both databases: reading Debezium's records. Internal. */
@NullMarked
package io.tidemark.ingest.log;

import org.jspecify.annotations.NullMarked;
