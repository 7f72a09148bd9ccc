/** The ingest job and its capture connector. Internal, apart from the name of the main class. */
@NullMarked
package io.tidemark.ingest;

import org.jspecify.annotations.NullMarked;
