/** Rows and single values as JSON: how numbers, times and nested types are read and written. */
@NullMarked
package io.tidemark.common.format;

import org.jspecify.annotations.NullMarked;
