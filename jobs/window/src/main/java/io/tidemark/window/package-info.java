/** The window job. Internal, apart from the name of its main class. */
@NullMarked
package io.tidemark.window;

import org.jspecify.annotations.NullMarked;
