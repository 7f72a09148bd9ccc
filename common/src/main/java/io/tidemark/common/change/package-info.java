/** What flows between the operators of a job. Internal. */
@NullMarked
package io.tidemark.common.change;

import org.jspecify.annotations.NullMarked;
