/** What a job's module implements to add a connector. Internal. */
@NullMarked
package io.tidemark.common.connector;

import org.jspecify.annotations.NullMarked;
