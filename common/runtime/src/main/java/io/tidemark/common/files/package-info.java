/** Writes local files exactly once, readable only by their owner where they hold rows. */
@NullMarked
package io.tidemark.common.files;

import org.jspecify.annotations.NullMarked;
