/** What log capture has in common on both databases: reading Debezium's records. */
@NullMarked
package io.tidemark.ingest.log;

import org.jspecify.annotations.NullMarked;
