/** Picks the dialect for a target's database. */
@NullMarked
package io.tidemark.merge.dialect;

import org.jspecify.annotations.NullMarked;
