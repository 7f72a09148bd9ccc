/** Programs to copy, which read a topic with nothing of Tidemark's. */
@NullMarked
package io.tidemark.examples;

import org.jspecify.annotations.NullMarked;
