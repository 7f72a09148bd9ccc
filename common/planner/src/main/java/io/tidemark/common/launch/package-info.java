/** Starts a script on a Flink cluster. The name of the main class and its arguments are public. */
@NullMarked
package io.tidemark.common.launch;

import org.jspecify.annotations.NullMarked;
