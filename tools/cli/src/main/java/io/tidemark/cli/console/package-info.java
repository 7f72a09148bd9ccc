/** A command's terminal, log file and signals. */
@NullMarked
package io.tidemark.cli.console;

import org.jspecify.annotations.NullMarked;
