/** The settings of a job, and the Flink configuration that follows from them. Internal. */
@NullMarked
package io.tidemark.common.settings;

import org.jspecify.annotations.NullMarked;
