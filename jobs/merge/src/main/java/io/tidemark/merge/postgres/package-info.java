/** The SQL of the merge on PostgreSQL. The tables that it creates are a stored format. Internal. */
@NullMarked
package io.tidemark.merge.postgres;

import org.jspecify.annotations.NullMarked;
