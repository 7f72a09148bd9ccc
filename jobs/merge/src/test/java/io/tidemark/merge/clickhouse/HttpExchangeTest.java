package io.tidemark.merge.clickhouse;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class HttpExchangeTest {
    private static final String STATEMENT = "INSERT INTO t FORMAT RowBinary\n";

    /** Reads once, answers, and gives what it read. */
    private static CompletableFuture<String> answerOnce(ServerSocket server, String answer) {
        return CompletableFuture.supplyAsync(
                () -> {
                    try (Socket client = server.accept()) {
                        byte[] buffer = new byte[1 << 16];
                        int size = client.getInputStream().read(buffer);
                        client.getOutputStream().write(answer.getBytes(ISO_8859_1));
                        return new String(buffer, 0, size, ISO_8859_1);
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                });
    }

    private static HttpExchange.Answer post(ServerSocket server) throws IOException {
        return new HttpExchange("127.0.0.1", server.getLocalPort(), false, 60_000)
                .post(
                        "/",
                        "Basic eDo=",
                        STATEMENT.getBytes(UTF_8),
                        "x".repeat(20_000).getBytes(UTF_8));
    }

    @Test
    void headersNeverArriveWithoutASmallBody() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            for (int i = 0; i < 200; i++) {
                CompletableFuture<String> request =
                        answerOnce(server, "HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n1");

                assertThat(post(server).body()).asString(UTF_8).isEqualTo("1");
                assertThat(request.join()).endsWith("\r\n\r\n" + STATEMENT + "x".repeat(20_000));
            }
        }
    }

    @Test
    void anAnswerThatIsCutShortIsAFailure() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            CompletableFuture<String> request =
                    answerOnce(
                            server,
                            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\n1\r\n");

            assertThatThrownBy(() -> post(server)).isInstanceOf(IOException.class);
            assertThat(request.join()).startsWith("POST / ");
        }
    }
}
