/** Reading a topic, for both {@code subscribe} and {@code serve}. */
@NullMarked
package io.tidemark.cli.topics;

import org.jspecify.annotations.NullMarked;
