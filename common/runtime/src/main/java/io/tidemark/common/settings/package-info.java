/** The settings of a job, and the Flink configuration that follows from them. */
@NullMarked
package io.tidemark.common.settings;

import org.jspecify.annotations.NullMarked;
