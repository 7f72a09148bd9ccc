/**
 * Reads PostgreSQL's log. Flink CDC serves only to read the positions that the first release
 * stored.
 */
@NullMarked
package io.tidemark.ingest.cdc.postgres;

import org.jspecify.annotations.NullMarked;
