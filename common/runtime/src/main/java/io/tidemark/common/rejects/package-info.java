/** Where records go that could not be applied. */
@NullMarked
package io.tidemark.common.rejects;

import org.jspecify.annotations.NullMarked;
