/** How time and memory grow with a stream's size. */
@NullMarked
package io.tidemark.bench.scale;

import org.jspecify.annotations.NullMarked;
