/** The two ways in which Tidemark says no, and how other failures are put into words. Internal. */
@NullMarked
package io.tidemark.common.error;

import org.jspecify.annotations.NullMarked;
