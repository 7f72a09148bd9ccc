/** The options of a {@code changelog} table. */
@NullMarked
package io.tidemark.common.changelog.options;

import org.jspecify.annotations.NullMarked;
