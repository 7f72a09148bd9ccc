package io.tidemark.cli.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** A whole HTTP response. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record HttpAnswer(int status, String type, byte[] body) {
    static HttpAnswer text(int status, String message) {
        return new HttpAnswer(
                status, "text/plain; charset=utf-8", (message + "\n").getBytes(UTF_8));
    }

    /** Gives true, as a handler does for a request that it has taken. */
    boolean send(Response response, Callback callback) {
        response.setStatus(status);
        response.getHeaders()
                .put(HttpHeader.CONTENT_TYPE, type)
                .put(HttpHeader.CACHE_CONTROL, "no-store")
                .put("X-Content-Type-Options", "nosniff")
                .put("Referrer-Policy", "no-referrer")
                .put(
                        "Content-Security-Policy",
                        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors"
                                + " 'none'");
        response.write(true, ByteBuffer.wrap(body), callback);
        return true;
    }
}
