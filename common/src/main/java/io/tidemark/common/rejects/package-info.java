/** Where records go that were not applied. Internal. */
@NullMarked
package io.tidemark.common.rejects;

import org.jspecify.annotations.NullMarked;
