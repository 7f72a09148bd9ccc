/** What the capture and merge connectors share to talk to PostgreSQL. Internal. */
@NullMarked
package io.tidemark.common.postgres;

import org.jspecify.annotations.NullMarked;
