/** Rows and change messages as JSON. Internal; the messages themselves are a public format. */
@NullMarked
package io.tidemark.common.json;

import org.jspecify.annotations.NullMarked;
