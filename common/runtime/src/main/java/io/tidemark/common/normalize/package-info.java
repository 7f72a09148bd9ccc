/** The key index: matches changes by key, so that each carries the row that it replaces. */
@NullMarked
package io.tidemark.common.normalize;

import org.jspecify.annotations.NullMarked;
