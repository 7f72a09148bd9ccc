/** What a module implements to add a connector, and base classes for its Flink sources. */
@NullMarked
package io.tidemark.common.connector;

import org.jspecify.annotations.NullMarked;
