/** The merge job and its connector. Internal, apart from the name of the main class. */
@NullMarked
package io.tidemark.merge;

import org.jspecify.annotations.NullMarked;
