package io.tidemark.merge.clickhouse;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpClientConnection;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.io.entity.HttpEntities;
import org.apache.hc.core5.http.message.BasicClassicHttpRequest;

/**
 * One POST on a connection of its own, which is never repeated. Headers and a small body leave in
 * one write, which Java's own clients cannot do. ClickHouse locks a session when it has the
 * headers, so a job that froze before its body would keep its successor out.
 */
record HttpExchange(String host, int port, boolean encrypted, int answerPatienceMs) {
    private static final int CONNECT_PATIENCE_MS = 10_000;

    /** The most that Java hands to the kernel at once. */
    private static final int ONE_WRITE_BYTES = 128 << 10;

    @SuppressWarnings("ArrayRecordComponent") // Never compared, and copies would cost.
    record Answer(int status, byte[] body) {}

    /**
     * Whether a body of this size fits into one write with the headers, which hold the settings.
     */
    static boolean leavesAtOnce(int bodyBytes) {
        return bodyBytes <= ONE_WRITE_BYTES - (8 << 10);
    }

    Answer post(String path, String authorization, byte[] statement, byte[] data)
            throws IOException {
        ClassicHttpRequest request = new BasicClassicHttpRequest("POST", path);
        request.setHeader("Host", host + ":" + port);
        request.setHeader("Authorization", authorization);
        request.setHeader("Content-Type", ContentType.APPLICATION_OCTET_STREAM);
        request.setHeader("Content-Length", statement.length + data.length);
        // The server drops an idle connection after about one checkpoint interval.
        request.setHeader("Connection", "close");
        request.setEntity(
                HttpEntities.create(
                        body -> {
                            body.write(statement);
                            body.write(data);
                        },
                        ContentType.APPLICATION_OCTET_STREAM));
        try (Socket plain = new Socket();
                DefaultBHttpClientConnection connection =
                        new DefaultBHttpClientConnection(
                                Http1Config.custom().setBufferSize(ONE_WRITE_BYTES).build())) {
            plain.connect(new InetSocketAddress(host, port), CONNECT_PATIENCE_MS);
            plain.setSoTimeout(answerPatienceMs);
            plain.setTcpNoDelay(true);
            connection.bind(encrypted ? secure(plain) : plain);
            connection.sendRequestHeader(request);
            connection.sendRequestEntity(request);
            connection.flush();
            ClassicHttpResponse response = connection.receiveResponseHeader();
            if (response == null) {
                throw new IOException("no answer");
            }
            connection.receiveResponseEntity(response);
            HttpEntity body = response.getEntity();
            return new Answer(
                    response.getCode(), body == null ? new byte[0] : EntityUtils.toByteArray(body));
        } catch (HttpException e) {
            throw new IOException("the answer is not HTTP", e);
        }
    }

    private Socket secure(Socket plain) throws IOException {
        SSLSocketFactory factory = (SSLSocketFactory) SSLSocketFactory.getDefault();
        SSLSocket socket = (SSLSocket) factory.createSocket(plain, host, port, true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        return socket;
    }
}
