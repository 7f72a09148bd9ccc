package io.tidemark.cli.serve;

import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * Applies {@link Access} to every request. The page's own files need no token, since it asks for
 * one.
 */
final class AccessHandler extends Handler.Wrapper {
    private final Access access;

    AccessHandler(Access access, Handler behind) {
        super(behind);
        this.access = access;
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) throws Exception {
        HttpFields headers = request.getHeaders();
        String host = headers.get(HttpHeader.HOST);
        if (!access.knowsHost(host)) {
            return HttpAnswer.text(
                            HttpStatus.FORBIDDEN_403,
                            "This server does not answer to that name. Use its IP address, or start"
                                    + " it with --allow-host.")
                    .send(response, callback);
        } else if (!access.trustsOrigin(headers.get(HttpHeader.ORIGIN), host)) {
            return HttpAnswer.text(
                            HttpStatus.FORBIDDEN_403,
                            "Pages of that site may not use this server. Start it with"
                                    + " --allow-origin.")
                    .send(response, callback);
        } else if (!Routes.isPublic(Request.getPathInContext(request))
                && !access.takesToken(
                        headers.get(HttpHeader.AUTHORIZATION),
                        headers.getCSV(HttpHeader.SEC_WEBSOCKET_SUBPROTOCOL, false))) {
            response.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
            return HttpAnswer.text(
                            HttpStatus.UNAUTHORIZED_401,
                            "The token is missing or wrong. Send it as 'Authorization: Bearer"
                                    + " TOKEN'.")
                    .send(response, callback);
        }
        return super.handle(request, response, callback);
    }
}
