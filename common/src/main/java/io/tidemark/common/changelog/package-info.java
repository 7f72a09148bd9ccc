/** The changelog connector: changes as JSON, in Kafka or in files. Internal. */
@NullMarked
package io.tidemark.common.changelog;

import org.jspecify.annotations.NullMarked;
