/** The races of the window job alone, on changes from memory. Internal. */
@NullMarked
package io.tidemark.bench.speed.window;

import org.jspecify.annotations.NullMarked;
