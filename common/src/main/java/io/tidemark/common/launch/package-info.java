/** Starts a script on a Flink cluster. Internal; the command line is public. */
@NullMarked
package io.tidemark.common.launch;

import org.jspecify.annotations.NullMarked;
