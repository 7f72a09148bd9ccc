/** Prints the results of SELECT statements. */
@NullMarked
package io.tidemark.cli.output;

import org.jspecify.annotations.NullMarked;
