/** The command that writes a first pipeline for a live table. */
@NullMarked
package io.tidemark.cli.init;

import org.jspecify.annotations.NullMarked;
