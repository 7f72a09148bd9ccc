/** PostgreSQL's catalog, types and triggers. */
@NullMarked
package io.tidemark.ingest.postgres;

import org.jspecify.annotations.NullMarked;
