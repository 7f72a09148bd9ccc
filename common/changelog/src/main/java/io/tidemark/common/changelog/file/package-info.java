/** Reads changes from JSON lines and CSV files, and writes them as JSON lines. */
@NullMarked
package io.tidemark.common.changelog.file;

import org.jspecify.annotations.NullMarked;
