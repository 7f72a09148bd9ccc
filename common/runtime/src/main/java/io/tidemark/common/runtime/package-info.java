/** The base class of our operators, and what they share to shuffle and key records. */
@NullMarked
package io.tidemark.common.runtime;

import org.jspecify.annotations.NullMarked;
