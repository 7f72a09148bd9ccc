/** The ways out of a refusal: reading a table again, and replacing what was made of it. */
@NullMarked
package io.tidemark.common.repair;

import org.jspecify.annotations.NullMarked;
