/** The tidemark command. Internal; its commands and flags are public. */
@NullMarked
package io.tidemark.cli;

import org.jspecify.annotations.NullMarked;
