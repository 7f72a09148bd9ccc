/** PostgreSQL's table names and keys, which capture and merge both need. */
@NullMarked
package io.tidemark.common.jdbc.postgres;

import org.jspecify.annotations.NullMarked;
