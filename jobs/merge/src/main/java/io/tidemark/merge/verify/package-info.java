/** Compares a target with a recomputation. Internal. */
@NullMarked
package io.tidemark.merge.verify;

import org.jspecify.annotations.NullMarked;
