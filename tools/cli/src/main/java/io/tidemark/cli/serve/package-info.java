/** {@code tidemark serve}: topics over WebSocket, and the live page. */
@NullMarked
package io.tidemark.cli.serve;

import org.jspecify.annotations.NullMarked;
