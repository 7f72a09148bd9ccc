/** The two exceptions that users see, and how other failures are put into words. */
@NullMarked
package io.tidemark.common.error;

import org.jspecify.annotations.NullMarked;
