/** What is particular to PostgreSQL. */
@NullMarked
package io.tidemark.merge.postgres;

import org.jspecify.annotations.NullMarked;
