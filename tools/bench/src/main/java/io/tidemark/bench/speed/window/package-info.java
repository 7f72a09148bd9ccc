/** The races of the window job alone, on changes from memory. */
@NullMarked
package io.tidemark.bench.speed.window;

import org.jspecify.annotations.NullMarked;
