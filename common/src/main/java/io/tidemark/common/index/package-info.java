/** Matches changes by key. Internal. */
@NullMarked
package io.tidemark.common.index;

import org.jspecify.annotations.NullMarked;
