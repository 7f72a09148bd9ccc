/**
 * The settings of a job, and the Flink configuration that follows from them.
 *
 * <p>A setting is declared once, with its description, in {@code Settings}, as a connector's option
 * is in its {@code *Options} class. The manual's tables are generated from there.
 */
@NullMarked
package io.tidemark.common.settings;

import org.jspecify.annotations.NullMarked;
