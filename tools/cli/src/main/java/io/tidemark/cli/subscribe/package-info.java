/** {@code tidemark subscribe}: a topic as lines, on the terminal or in a file. */
@NullMarked
package io.tidemark.cli.subscribe;

import org.jspecify.annotations.NullMarked;
