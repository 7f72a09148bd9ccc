/** Turns a script's text into statements whose every token knows where it was written. */
@NullMarked
package io.tidemark.common.script;

import org.jspecify.annotations.NullMarked;
