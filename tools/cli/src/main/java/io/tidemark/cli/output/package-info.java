/** Prints the results of SELECT statements. Internal. */
@NullMarked
package io.tidemark.cli.output;

import org.jspecify.annotations.NullMarked;
