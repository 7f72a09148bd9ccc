/** PostgreSQL's catalog, types and triggers. Internal. */
@NullMarked
package io.tidemark.ingest.postgres;

import org.jspecify.annotations.NullMarked;
