/** Runs scripts on Flink clusters inside this process. */
@NullMarked
package io.tidemark.cli.local;

import org.jspecify.annotations.NullMarked;
