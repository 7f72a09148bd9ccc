/** {@code tidemark verify}. Internal; the command line is public. */
@NullMarked
package io.tidemark.cli.verify;

import org.jspecify.annotations.NullMarked;
