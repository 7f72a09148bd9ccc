/** Compares a target with a recomputation. */
@NullMarked
package io.tidemark.merge.verify;

import org.jspecify.annotations.NullMarked;
