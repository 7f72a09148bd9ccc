/** The options and arguments that several commands take. */
@NullMarked
package io.tidemark.cli.options;

import org.jspecify.annotations.NullMarked;
