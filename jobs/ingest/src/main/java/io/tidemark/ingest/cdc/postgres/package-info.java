/**
 * Reads PostgreSQL's log. Flink CDC serves only to read the positions that the first release
 * stored.
 *
 * <p>The log has values as text, as the scan does, so the two share their converters.
 */
@NullMarked
package io.tidemark.ingest.cdc.postgres;

import org.jspecify.annotations.NullMarked;
