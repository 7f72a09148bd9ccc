/** The copy of a whole database: many tables in one commit, whose columns follow their source's. */
@NullMarked
package io.tidemark.merge.mirror;

import org.jspecify.annotations.NullMarked;
