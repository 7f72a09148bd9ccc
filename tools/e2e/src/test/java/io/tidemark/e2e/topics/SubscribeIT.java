package io.tidemark.e2e.topics;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Child;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.Served;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.sandbox.KafkaBroker;
import io.tidemark.sandbox.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code tidemark subscribe}, from the brokers and through {@code serve}. */
class SubscribeIT {
    @TempDir Path folder;

    private final TestTopic topic = TestTopic.unborn();
    private final String group = "group.id=" + Servers.freshName("group");
    private Served server;
    private List<String> route = List.of("-D", "bootstrap.servers=" + Servers.kafka());

    private void serve(int port) {
        server =
                new Served(
                        Servers.kafka(), "--topic", topic.name(), "--port", String.valueOf(port));
    }

    private void connectBy(String type) throws IOException {
        if (type.equals("ws")) {
            serve(Ports.free());
            route =
                    List.of(
                            "-D",
                            "td.connect.type=ws",
                            "-D",
                            "bootstrap.servers=" + server.address());
        }
    }

    @AfterEach
    void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    private String[] command(String... more) {
        return Stream.of(List.of("subscribe", topic.name()), route, List.of(more))
                .flatMap(List::stream)
                .toArray(String[]::new);
    }

    private static List<Integer> ids(String csv) {
        return csv.lines()
                .filter(line -> line.startsWith("+I,"))
                .map(line -> Integer.valueOf(line.substring(3)))
                .toList();
    }

    /** Does not parse them, since a file that is being written may end within a line. */
    private static long countRows(Path file) throws IOException {
        return Files.readString(file).lines().filter(line -> line.startsWith("+I,")).count();
    }

    private static List<Integer> range(int from, int to) {
        return IntStream.range(from, to).boxed().toList();
    }

    private List<Integer> readToEnd(String... more) {
        return ids(
                String.join(
                        "\n",
                        Cli.call(
                                        command(
                                                Stream.concat(
                                                                Stream.of(
                                                                        "--until-end",
                                                                        "--output",
                                                                        "csv"),
                                                                Stream.of(more))
                                                        .toArray(String[]::new)))
                                .lines()));
    }

    private static String lastLine(Cli cli) {
        return cli.err().lines().reduce("", (first, second) -> second);
    }

    @ParameterizedTest
    @ValueSource(strings = {"native", "ws"})
    void everyKindOfMessageIsShownAndStaysText(String type) throws Exception {
        topic.create(1)
                .send(
                        0,
                        "{'before':null,'after':{'id':9007199254740993,'v':-1.50,'note':'=cmd()'},'op':'c','source':{'table':'t'}}",
                        null,
                        "{'schema':{},\n"
                            + "'payload':{'before':{'id':1,'v':null,'note':''},'after':{'id':1,'v':1.0E10,'note':'北京,\\n"
                            + "\\u001b'},'op':'u','source':{'table':'t'}}}",
                        "{'before':{'id':2,'note':'<script>'},'after':null,'op':'d','source':{'table':'@t'}}",
                        "{'id':3,'tags':[1, {'a':2}]}",
                        "+ no JSON");
        connectBy(type);

        assertThat(
                        Cli.call(
                                        command(
                                                "--until-end",
                                                "--output",
                                                "csv",
                                                "-D",
                                                "msg.with.table.name=true"))
                                .out())
                .isEqualTo(
                        """
                        op,table,id,v,note
                        +I,t,9007199254740993,-1.50,'=cmd()
                        -U,t,1,,""
                        +U,t,1,1.0E10,"北京,
                        \u001b"
                        -D,'@t,2,,<script>
                        op,table,id,v,note,tags
                        +I,,3,,,"[1, {""a"":2}]"
                        op,table,id,v,note,tags,message
                        +I,,,,,,'+ no JSON
                        """);
        assertThat(
                        Cli.call(command("--until-end")).lines().stream()
                                .map(line -> line.replaceAll(" +", " ")))
                .startsWith(
                        "op id v note",
                        "+I 9007199254740993 -1.50 =cmd()",
                        "-U 1 NULL",
                        "+U 1 1.0E10 北京,\\x0a\\x1b");
        assertThat(Cli.call(command("--until-end", "--output", "jsonl")).lines())
                .containsExactlyElementsOf(
                        Stream.concat(
                                        topic.read().stream()
                                                .map(ConsumerRecord::value)
                                                .filter(Objects::nonNull)
                                                .limit(4)
                                                .map(value -> value.replace('\n', ' ')),
                                        Stream.of("{\"message\":\"+ no JSON\"}"))
                                .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"native", "ws"})
    void aGroupSplitsATopicAndANewGroupWithLatestSeesOnlyWhatComes(String type) throws Exception {
        topic.create(4).sendRows(0, 100, 4);
        connectBy(type);
        // So that only the rebalance and the end commit.
        String[] member =
                command("--output", "csv", "-D", group, "-D", "auto.commit.interval.ms=600000");
        try (Cli first = Cli.begin(member)) {
            first.until(() -> assertThat(ids(first.out())).hasSize(100));
            try (Cli second = Cli.begin(member);
                    Cli third =
                            Cli.begin(
                                    command(
                                            "--output",
                                            "csv",
                                            "-D",
                                            group + "-new",
                                            "-D",
                                            "auto.offset.reset=latest"))) {
                second.until(
                        () ->
                                assertThat(List.of(lastLine(first), lastLine(second)))
                                        .allMatch(
                                                line -> line.matches(".* partitions \\d, \\d\\.")));
                third.until(() -> assertThat(third.err()).contains("partitions 0, 1, 2, 3."));
                topic.sendRows(100, 200, 4);

                third.until(
                        () ->
                                assertThat(ids(third.out()))
                                        .containsExactlyInAnyOrderElementsOf(range(100, 200)));
                second.until(
                        () ->
                                assertThat(ids(first.out() + second.out()))
                                        .containsExactlyInAnyOrderElementsOf(range(0, 200)));
                assertThat(ids(second.out())).hasSize(50);
            }
        }
        topic.sendRows(200, 204, 4);

        assertThat(readToEnd("-D", group, "-D", "enable.auto.commit=false"))
                .containsExactlyInAnyOrderElementsOf(range(200, 204));
        assertThat(readToEnd("-D", group, "-D", "auto.offset.reset=latest"))
                .containsExactlyInAnyOrderElementsOf(range(200, 204));
        assertThat(readToEnd("-D", group)).isEmpty();
    }

    @Test
    void aFileHoldsEachLineOnceAfterKills() throws Exception {
        topic.create(2).sendRows(0, 1_000, 2);
        Path file = folder.resolve("out.csv");
        int sent = 1_000;
        for (int kill = 0; kill < 3; kill++) {
            try (Child child = Child.tidemark(folder, Map.of(), command("--to", "out.csv"))) {
                for (int batch = 0; batch < 2; batch++) {
                    topic.sendRows(sent, sent + 5_000, 2);
                    sent += 5_000;
                    int expected = sent;
                    Eventually.holds(
                            () ->
                                    assertThat(Files.exists(file) && countRows(file) >= expected)
                                            .as(child.err())
                                            .isTrue());
                }
                assertThat(Cli.call(command("--to", file.toString())).error(1))
                        .contains("another process writes");
                topic.sendRows(sent, sent + 5_000, 2);
                sent += 5_000;
                child.kill();
            }
            // As a write that the kill cut short would leave it.
            Files.writeString(file, "+I,7", StandardOpenOption.APPEND);
        }

        assertThat(Cli.call(command("--to", file.toString(), "--until-end")).lines()).isEmpty();
        assertThat(Files.readAllLines(file)).startsWith("op,id").hasSize(sent + 1);
        assertThat(ids(Files.readString(file)).stream().sorted().toList())
                .isEqualTo(range(0, sent));
    }

    @ParameterizedTest
    @ValueSource(strings = {"native", "ws"})
    void aFileGoesOnWhereItStoppedOrRefuses(String type) throws Exception {
        topic.create(1).sendRows(0, 3, 1);
        connectBy(type);
        Path file = folder.resolve("out.csv");
        String[] save =
                command("--to", file.toString(), "--until-end", "-D", "auto.offset.reset=latest");
        Cli.call(save).lines();
        try (Admin admin = topic.admin()) {
            admin.createPartitions(Map.of(topic.name(), NewPartitions.increaseTo(2))).all().get();
            // A producer that starts before the broker leads the partition can lose a batch.
            var added = Map.of(new TopicPartition(topic.name(), 1), OffsetSpec.latest());
            Eventually.holds(
                    () ->
                            assertThat(admin.listOffsets(added).all())
                                    .succeedsWithin(Duration.ofSeconds(30)));
            topic.sendRows(3, 7, 2);
            Cli.call(save).lines();
            assertThat(ids(Files.readString(file))).containsExactlyInAnyOrder(3, 4, 5, 6);

            assertThat(Cli.call(command("--to", file.toString(), "--output", "jsonl")).error(2))
                    .contains("as csv");
            topic.sendRows(7, 9, 1);
            admin.deleteRecords(
                            Map.of(
                                    new TopicPartition(topic.name(), 0),
                                    RecordsToDelete.beforeOffset(6)))
                    .all()
                    .get();
            assertThat(Cli.call(save).error(1)).contains("offset 5 of partition 0", "another file");
        }
        topic.delete();
        topic.create(2).sendRows(0, 20, 2);
        assertThat(Cli.call(save).error(1)).contains("deleted and created again");
        assertThat(ids(Files.readString(file))).hasSize(4);
        Files.writeString(file, Files.readString(file).replace("\n", "\r\n"));
        assertThat(Cli.call(save).error(1)).contains("changed or replaced");
        Files.writeString(file, "op");
        assertThat(Cli.call(save).error(1)).contains("has 2 bytes");
        Files.delete(file);
        Cli.call(command("--to", file.toString(), "--until-end")).lines();
        assertThat(ids(Files.readString(file))).hasSize(20);
    }

    @Test
    void aPositionOfVersionOneIsRead() throws Exception {
        topic.create(1).sendRows(0, 3, 1);
        Path file = Files.writeString(folder.resolve("out.csv"), "op,id\n+I,0\n+I,1\n+I,");
        try (Admin admin = topic.admin()) {
            Files.writeString(
                    folder.resolve("out.csv.position"),
                    Files.readString(
                                    Project.HOME.resolve(
                                            "tools/e2e/src/test/resources/stored/topics-v1/out.csv.position"))
                            .replace("alerts", topic.name())
                            .replace(
                                    "AAAAAAAAAAAAAAAAAAAAAg",
                                    admin.listTopics()
                                            .namesToListings()
                                            .get()
                                            .get(topic.name())
                                            .topicId()
                                            .toString()));
        }

        Cli.call(command("--to", file.toString(), "--until-end")).lines();

        assertThat(file).hasContent("op,id\n+I,0\n+I,1\n+I,2\n");
    }

    @Test
    void aLostServerIsWaitedFor() throws Exception {
        topic.create(1).sendRows(0, 5, 1);
        connectBy("ws");
        try (Cli reader = Cli.begin(command("--output", "csv"))) {
            reader.until(() -> assertThat(ids(reader.out())).hasSize(5));
            server.close();
            reader.until(() -> assertThat(reader.err()).contains("Trying again"));
            topic.sendRows(5, 10, 1);
            serve(server.port());
            reader.until(() -> assertThat(ids(reader.out())).isEqualTo(range(0, 10)));
        }
    }

    @Test
    void mistakesAreNamedAndNothingIsWritten() throws Exception {
        topic.create(1);
        Path other = Files.writeString(folder.resolve("notes.txt"), "mine");

        assertThat(
                        Cli.call(
                                        "subscribe",
                                        "nope",
                                        "-D",
                                        "tidemark.kafka=" + Servers.kafka(),
                                        "--to",
                                        folder.resolve("new").toString())
                                .error(2))
                .contains("unknown topic 'nope'", "The topics are: ");
        assertThat(Cli.call("subscribe", topic.name() + "x", route.get(0), route.get(1)).error(2))
                .contains("Did you mean '" + topic.name() + "'?");
        assertThat(Cli.call(command("--to", other.toString())).error(2))
                .contains("holds other data");
        assertThat(Cli.call(command("--to", folder.toString())).error(2)).contains("no plain file");
        assertThat(Cli.call(command("-D", "group-id=a")).error(2))
                .contains("-D group-id", "Did you mean 'group.id'?");
        assertThat(Cli.call(command("-D", "auto.offset.reset=first")).error(2))
                .contains("earliest, latest, none");
        assertThat(Cli.call(command("-D", "auto.offset.reset=none", "-D", group)).error(1))
                .contains("no offset");
        assertThat(Cli.call(command("-D", "auto.commit.interval.ms=1s")).error(2))
                .contains("milliseconds");
        assertThat(Cli.call(command("-D", "fetch.max.bytes=lots")).error(2))
                .contains("fetch.max.bytes");
        assertThat(Cli.call(command("-D", "td.connect.user=root")).error(2))
                .contains("go together");
        assertThat(Cli.call(command("--config", folder.resolve("none").toString())).error(2))
                .contains("cannot be read");
        assertThat(
                        Cli.call(
                                        "subscribe",
                                        "t",
                                        "-D",
                                        "td.connect.type=ws",
                                        "-D",
                                        "bootstrap.servers=127.0.0.1:" + Ports.free())
                                .error(1))
                .contains("no 'tidemark serve' answers");
        try (Stream<Path> files = Files.list(folder)) {
            assertThat(files).containsExactly(other);
        }
        assertThat(other).hasContent("mine");
    }

    @Test
    void theUserAndPasswordOfTdengineLogInBySasl() throws Exception {
        String login = "org.apache.kafka.common.security.plain.PlainLoginModule required ";
        String password = "\"marker\\\"5ecret\\\\\"";
        try (KafkaBroker broker = Servers.guardedKafka(folder.resolve("kafka"), password)) {
            try (KafkaProducer<String, String> producer =
                    new KafkaProducer<>(
                            Map.<String, Object>of(
                                    "bootstrap.servers",
                                    broker.address(),
                                    "security.protocol",
                                    "SASL_PLAINTEXT",
                                    "sasl.mechanism",
                                    "PLAIN",
                                    "sasl.jaas.config",
                                    login + "username=root password=" + password + ";"),
                            new StringSerializer(),
                            new StringSerializer())) {
                producer.send(new ProducerRecord<>(topic.name(), "{\"id\":1}")).get();
            }
            // As Notepad saves it.
            Path config =
                    Files.writeString(
                            folder.resolve("consumer.properties"),
                            "\uFEFFbootstrap.servers = "
                                    + broker.address()
                                    + " \r\n"
                                    + "td.connect.user=root\r\n"
                                    + "td.connect.pass=marker\"5ecret\\\\\r\n"
                                    + "enable.heartbeat.background=TRUE\r\n"
                                    + "value.deserializer=com.example.Absent\r\n");
            route = List.of("--config", config.toString());

            assertThat(readToEnd()).containsExactly(1);
            assertThat(Cli.call(command("-D", "td.connect.pass=wrong-5ecret")).error(1))
                    .contains("Authentication failed")
                    .doesNotContain("5ecret");
        }
    }
}
