/** The options of a {@code merge} table. */
@NullMarked
package io.tidemark.merge.options;

import org.jspecify.annotations.NullMarked;
