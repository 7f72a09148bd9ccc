/** What is particular to PostgreSQL. Internal. */
@NullMarked
package io.tidemark.merge.postgres;

import org.jspecify.annotations.NullMarked;
