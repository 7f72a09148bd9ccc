package io.tidemark.e2e.support;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;

/** Stands in front of ClickHouse, and answers as servers do that the tests cannot run. */
public final class ClickHouseProxy implements AutoCloseable {
    /** Each character of the body stands for one byte. */
    public record Request(List<String> parameters, String body) {}

    private record Rule(String inStatement, int status, UnaryOperator<String> edit) {}

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final HttpServer listener =
            HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final List<Request> requests = new CopyOnWriteArrayList<>();
    private final URI server;
    private volatile Rule rule;

    public ClickHouseProxy(TargetDatabase database) throws IOException {
        this.server = URI.create(database.url().replace("jdbc:clickhouse", "http"));
        listener.createContext("/", this::forward);
        listener.start();
    }

    public String url() {
        return "jdbc:clickhouse://%s:%d%s"
                .formatted(server.getHost(), listener.getAddress().getPort(), server.getPath());
    }

    public List<Request> requests() {
        return requests;
    }

    /** From now on, statements that contain this text get that status, and an edited answer. */
    public void answer(String inStatement, int status, UnaryOperator<String> edit) {
        rule = new Rule(inStatement, status, edit);
    }

    /** The next statement that contains this text gets that answer. */
    public void answerOnce(String inStatement, int status, String body) {
        answer(
                inStatement,
                status,
                real -> {
                    rule = null;
                    return body;
                });
    }

    private void forward(HttpExchange exchange) throws IOException {
        try (exchange) {
            String body = new String(exchange.getRequestBody().readAllBytes(), ISO_8859_1);
            requests.add(
                    new Request(List.of(exchange.getRequestURI().getQuery().split("&")), body));
            HttpResponse<String> answer =
                    client.send(
                            HttpRequest.newBuilder(server.resolve(exchange.getRequestURI()))
                                    .POST(HttpRequest.BodyPublishers.ofString(body, ISO_8859_1))
                                    .build(),
                            HttpResponse.BodyHandlers.ofString(ISO_8859_1));
            Rule applied =
                    rule != null && body.contains(rule.inStatement)
                            ? rule
                            : new Rule("", answer.statusCode(), UnaryOperator.identity());
            exchange.getResponseHeaders().add("Connection", "close");
            exchange.sendResponseHeaders(applied.status, 0);
            exchange.getResponseBody()
                    .write(applied.edit.apply(answer.body()).getBytes(ISO_8859_1));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        listener.stop(0);
    }
}
