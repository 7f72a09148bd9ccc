package io.tidemark.e2e.topics;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Served;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.SocketClient;
import io.tidemark.e2e.support.TestTopic;
import java.net.http.WebSocketHandshakeException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The WebSocket protocol, and who may use it. */
class ServeIT {
    private static final String TOKEN = "marker+5ecret/0123456789=";

    @TempDir Path folder;

    private final TestTopic topic = TestTopic.unborn();

    private Served serve(String... more) {
        return new Served(
                Servers.kafka(),
                Stream.concat(Stream.of("--topic", topic.name()), Stream.of(more))
                        .toArray(String[]::new));
    }

    private static List<Integer> ids(SocketClient client) {
        return client.messages().stream()
                .map(message -> message.at("/value/after/id").asInt())
                .toList();
    }

    private List<Integer> readToEnd(Served server, String fields) {
        try (SocketClient client =
                new SocketClient(server).subscribe(topic.name(), ",'untilEnd':true" + fields)) {
            client.await("end");
            return ids(client);
        }
    }

    private static int statusOf(Served server, String... headers) {
        try (SocketClient unused = new SocketClient(server, headers)) {
            return 101;
        } catch (CompletionException e) {
            return ((WebSocketHandshakeException) e.getCause()).getResponse().statusCode();
        }
    }

    @Test
    void aClientStartsAtTheStartTheEndOrAPosition() throws Exception {
        topic.create(2).sendRows(0, 6, 2);
        try (Served server = serve();
                SocketClient late =
                        new SocketClient(server).subscribe(topic.name(), ",'from':'end'")) {
            assertThat(late.await("subscribed").path("end")).hasToString("{\"0\":3,\"1\":3}");
            assertThat(readToEnd(server, "")).containsExactlyInAnyOrder(0, 1, 2, 3, 4, 5);
            assertThat(readToEnd(server, ",'position':{'0':2}"))
                    .containsExactlyInAnyOrder(4, 1, 3, 5);

            topic.sendRows(6, 7, 2);
            topic.send(0, "{'v':NaN}", "1}],'position':{}");

            Eventually.holds(
                    () ->
                            assertThat(
                                            late.messages().stream()
                                                    .map(
                                                            message ->
                                                                    message.toString()
                                                                            .replace('"', '\'')))
                                    .containsExactly(
                                            "{'partition':0,'offset':3,'key':null,'value':{'before':null,'after':{'id':6},'op':'c'}}",
                                            "{'partition':0,'offset':4,'key':null,'value':'{\\'v\\':NaN}'}",
                                            "{'partition':0,'offset':5,'key':null,'value':'1}],\\'position\\':{}'}"));
        }
    }

    @Test
    void aGroupGoesOnBehindWhatWasAcknowledged() throws Exception {
        topic.create(1).sendRows(0, 5, 1);
        String group = ",'group':'" + Servers.freshName("group") + "'";
        try (Served server = serve()) {
            try (SocketClient client = new SocketClient(server).subscribe(topic.name(), group)) {
                Eventually.holds(() -> assertThat(ids(client)).hasSize(5));
                client.send("{'type':'ack','position':{'0':3}}");
                assertThat(client.await("acked").path("position")).hasToString("{\"0\":3}");

                client.send("{'type':'ack','position':{'0':9}}");
                assertThat(client.await("error").path("message").asText())
                        .contains("has not been sent");
            }
            assertThat(readToEnd(server, group + ",'from':'end'")).containsExactly(3, 4);
        }
    }

    @Test
    void aClientThatStopsReadingHoldsNobodyUpAndMissesNothing() throws Exception {
        String padding = "x".repeat(20_000);
        topic.create(1)
                .send(
                        0,
                        IntStream.range(0, 1_500)
                                .mapToObj(
                                        id ->
                                                "{'after':{'id':"
                                                        + id
                                                        + ",'text':'"
                                                        + padding
                                                        + "'}}")
                                .toArray(String[]::new));
        try (Served server = serve();
                SocketClient stalled =
                        new SocketClient(server).stopReading().subscribe(topic.name(), "")) {
            stalled.await("subscribed");

            assertThat(readToEnd(server, "")).hasSize(1_500);
            assertThat(ids(stalled)).isEmpty();
            stalled.readOn();
            Eventually.holds(
                    () ->
                            assertThat(ids(stalled))
                                    .isEqualTo(IntStream.range(0, 1_500).boxed().toList()));
        }
    }

    @Test
    void aFrozenMemberLosesItsPartitionsAndItsGroupMissesNothing() throws Exception {
        topic.create(1).sendRows(0, 2, 1);
        String group = Servers.freshName("group");
        String member = ",'from':'end','group':'" + group + "'";
        try (Served server = serve("--client-timeout", "30");
                SocketClient frozen = new SocketClient(server).subscribe(topic.name(), member)) {
            // A heartbeat without a position may come before the member has its partition.
            Eventually.holds(
                    () ->
                            assertThat(frozen.frames("messages"))
                                    .anyMatch(frame -> frame.path("position").has("0")));
            frozen.stopReading();
            topic.sendRows(2, 3, 1);
            try (Admin admin = topic.admin()) {
                Eventually.holds(
                        () ->
                                assertThat(
                                                admin.describeConsumerGroups(List.of(group))
                                                        .all()
                                                        .get()
                                                        .get(group)
                                                        .members())
                                        .isEmpty());
            }

            assertThat(readToEnd(server, member)).containsExactly(2);
        }
    }

    @Test
    void aWrongFrameIsAnsweredWithItsCause() throws Exception {
        topic.create(1);
        String subscribe = "{'type':'subscribe','topic':'" + topic.name() + "'";
        try (Served server = serve()) {
            Map.of(
                            "hello",
                            "not JSON",
                            "{'type':'ack','position':{}}",
                            "must be subscribe",
                            "{'type':'subscribe'}",
                            "'topic' is missing",
                            subscribe + ",'form':'end'}",
                            "unknown field 'form'",
                            subscribe + ",'from':'middle'}",
                            "start, end or none",
                            subscribe + ",'position':{'0':-1}}",
                            "an offset for each partition",
                            subscribe + ",'position':{'1':0}}",
                            "Use 0 to 0",
                            subscribe + ",'position':{'0':7}}",
                            "does not hold offset 7",
                            subscribe + ",'group':'${env:HOME}'}",
                            "may not hold",
                            subscribe + ",'group':7}",
                            "must be a text")
                    .forEach(
                            (frame, cause) -> {
                                try (SocketClient client = new SocketClient(server).send(frame)) {
                                    assertThat(client.await("error").path("message").asText())
                                            .contains(cause);
                                    assertThat(client.closeStatus()).isEqualTo(1008);
                                }
                            });
            try (SocketClient client = new SocketClient(server).send(" ".repeat(65_537))) {
                assertThat(client.closeStatus()).isEqualTo(1009);
            }
        }
    }

    @Test
    void onlyTopicsThatWereMadeOrNamedAreServed() throws Exception {
        topic.create(1);
        TestTopic hidden = TestTopic.unborn().create(1);
        TestTopic made = TestTopic.unborn().create(1);
        Registrations.enter(made);
        try (Served server = serve()) {
            assertThat(server.get("/v1/topics", "Host: localhost"))
                    .contains(
                            '"' + topic.name() + '"',
                            '"' + made.name() + '"',
                            "\"key\":[\"window_start\",\"location\"]")
                    .doesNotContain('"' + hidden.name() + '"', "_tidemark");
            made.delete();
            made.create(1);
            for (String name :
                    List.of(hidden.name(), made.name(), "_tidemark_topics", "__consumer_offsets")) {
                try (SocketClient client = new SocketClient(server).subscribe(name, "")) {
                    assertThat(client.await("error").path("code").asText())
                            .isEqualTo("unknown-topic");
                    assertThat(client.await("error").path("message").asText())
                            .contains("The topics are: ");
                }
            }
        }
    }

    @Test
    void otherSitesAndNamesAreTurnedAway() throws Exception {
        try (Served server =
                serve("--allow-origin", "https://app.example", "--allow-host", "tide.example")) {
            assertThat(server.get("/", "Host: localhost:1"))
                    .startsWith("HTTP/1.1 200")
                    .contains("default-src 'self'");
            assertThat(server.get("/", "Host: TIDE.example")).startsWith("HTTP/1.1 200");
            for (String host :
                    List.of(
                            "other.example",
                            "127.0.0.1.other.example",
                            "localhost.other.example")) {
                assertThat(server.get("/v1/topics", "Host: " + host)).startsWith("HTTP/1.1 403");
            }
            assertThat(server.get("/Routes.class", "Host: localhost")).startsWith("HTTP/1.1 404");
            assertThat(server.get("/../log4j2.properties", "Host: localhost"))
                    .startsWith("HTTP/1.1 400")
                    .doesNotContain("\tat ");
            assertThat(statusOf(server, "Origin", "http://" + server.address())).isEqualTo(101);
            assertThat(statusOf(server, "Origin", "https://app.example")).isEqualTo(101);
            for (String origin : List.of("https://other.example", "null", "http://127.0.0.1:1")) {
                assertThat(statusOf(server, "Origin", origin)).isEqualTo(403);
            }
        }
    }

    @Test
    void beyondLoopbackItDemandsAToken() throws Exception {
        topic.create(1).sendRows(0, 1, 1);
        String file = Files.writeString(folder.resolve("token"), TOKEN + "\r\n").toString();

        assertThat(Cli.call("serve", "--host", "0.0.0.0").error(2)).contains("needs a token");
        assertThat(
                        Cli.call(
                                        "serve",
                                        "--token-file",
                                        Files.writeString(folder.resolve("short"), "5ecret")
                                                .toString())
                                .error(2))
                .contains("16 to")
                .doesNotContain("5ecret");
        try (Served server = serve("--token-file", file)) {
            assertThat(server.get("/v1/topics", "Host: localhost"))
                    .startsWith("HTTP/1.1 401")
                    .doesNotContain(topic.name());
            assertThat(statusOf(server)).isEqualTo(401);
            assertThat(statusOf(server, "Authorization", "Bearer " + TOKEN + "x")).isEqualTo(401);
            String[] subscribe = {
                "subscribe",
                topic.name(),
                "--until-end",
                "-D",
                "td.connect.type=ws",
                "-D",
                "bootstrap.servers=" + server.url(),
                "-D",
                "td.connect.pass=" + TOKEN
            };
            assertThat(Cli.call(subscribe).lines()).hasSize(2);
            assertThat(Cli.call(Arrays.copyOf(subscribe, subscribe.length - 2)).error(2))
                    .contains("demands its token");
            assertThat(
                            Cli.call(
                                            "serve",
                                            "--port",
                                            String.valueOf(server.port()),
                                            "-D",
                                            "tidemark.kafka=" + Servers.kafka())
                                    .error(1))
                    .contains("cannot listen", "--port");
        }
    }

    @Test
    void connectionsAreLimitedAndFreed() throws Exception {
        topic.create(1);
        try (Served server = serve("--max-connections", "1")) {
            try (SocketClient first = new SocketClient(server).subscribe(topic.name(), "")) {
                first.await("subscribed");
                try (SocketClient second = new SocketClient(server)) {
                    assertThat(second.await("error").path("message").asText())
                            .contains("--max-connections");
                    assertThat(second.closeStatus()).isEqualTo(1013);
                }
            }
            Eventually.holds(
                    () ->
                            assertThat(
                                            Cli.call(
                                                            "subscribe",
                                                            topic.name(),
                                                            "--until-end",
                                                            "-D",
                                                            "td.connect.type=ws",
                                                            "-D",
                                                            "bootstrap.servers=" + server.address())
                                                    .status())
                                    .isZero());
        }
    }
}
