/** Connections to the databases that scripts name. */
@NullMarked
package io.tidemark.common.jdbc;

import org.jspecify.annotations.NullMarked;
