/** {@code tidemark subscribe}: a topic as lines, on the terminal or in a file. Internal. */
@NullMarked
package io.tidemark.cli.subscribe;

import org.jspecify.annotations.NullMarked;
