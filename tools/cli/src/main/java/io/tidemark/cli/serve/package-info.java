/**
 * {@code tidemark serve}: topics over WebSocket, and the live page.
 *
 * <p>The server is Jetty. The page is plain JavaScript, with uPlot.
 */
@NullMarked
package io.tidemark.cli.serve;

import org.jspecify.annotations.NullMarked;
