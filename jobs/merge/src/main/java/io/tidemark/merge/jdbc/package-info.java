/** The merge in set-based SQL and in one transaction, as PostgreSQL and MySQL share it. */
@NullMarked
package io.tidemark.merge.jdbc;

import org.jspecify.annotations.NullMarked;
