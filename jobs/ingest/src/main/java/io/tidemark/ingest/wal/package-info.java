/** What log capture needs of a PostgreSQL server: its settings, the publication and the slot. */
@NullMarked
package io.tidemark.ingest.wal;

import org.jspecify.annotations.NullMarked;
