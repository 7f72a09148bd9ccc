package io.tidemark.e2e.topics;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.e2e.support.Browser;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.support.Served;
import io.tidemark.e2e.support.Servers;
import io.tidemark.e2e.support.TestTopic;
import io.tidemark.sandbox.KafkaBroker;
import io.tidemark.sandbox.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** The live page, in Chromium. Its screenshots are left in target/screenshots. */
class PageIT {
    private static final List<String> CITIES = List.of("北京", "天津", "上海");
    private static final String MARKUP =
            "<img src=x onerror=document.title=1><script>document.title=1</script>";

    private static Browser browser;

    @TempDir Path folder;

    @BeforeAll
    static void startBrowser() {
        browser = new Browser();
    }

    @AfterAll
    static void stopBrowser() {
        if (browser != null) {
            browser.close();
        }
    }

    private static String reading(int window, String city, double voltage) {
        return "{'ts':'%s:00','location':'%s','voltage':%s}"
                .formatted(
                        LocalDateTime.of(2025, 6, 1, 8, 0).plusMinutes(10L * window),
                        city,
                        voltage);
    }

    @Test
    void correctionsAndDeletesLandAndALostServerIsWaitedFor() throws Exception {
        browser.resize(1280, 800);
        // A broker of its own, so that there is no topic at first, and none of other tests.
        try (KafkaBroker broker =
                KafkaBroker.start(folder.resolve("kafka"), Ports.free(), Map.of())) {
            TestTopic readings = new TestTopic(broker.address(), "readings").create(1);
            String port = String.valueOf(Ports.free());
            Served server = new Served(broker.address(), "--port", port);
            browser.open(server.url());
            browser.awaitTexts(
                    "#empty", "No topics yet. Run a script with CREATE TOPIC, and it shows here.");
            try (Cli job =
                    Cli.start(
                            folder,
                            """
                            CREATE TABLE meters (ts TIMESTAMP(3), location STRING, voltage DOUBLE, PRIMARY KEY (location, ts) NOT ENFORCED) WITH (%s);
                            CREATE STREAM averages TRIGGER AT_ONCE INTO averages AS SELECT _wstart AS window_start, location, avg(voltage) AS voltage, count(*) AS readings
                            FROM meters PARTITION BY location INTERVAL(10m);
                            CREATE TOPIC city_voltage WITH META AS STABLE averages;
                            CREATE TOPIC voltage_alerts AS SELECT * FROM averages WHERE voltage > 220;
                            """
                                    .formatted(readings.options()),
                            "-D",
                            "tidemark.kafka=" + broker.address())) {
                job.until(
                        () ->
                                assertThat(browser.texts("nav a"))
                                        .containsExactly("city_voltage", "voltage_alerts"));
                browser.click("nav a");
                browser.awaitTexts(
                        "#empty", "This topic has no rows yet. They show here as they arrive.");
                browser.screenshot("empty");
                readings.send(
                        0,
                        IntStream.range(0, 72)
                                .mapToObj(
                                        i ->
                                                reading(
                                                        i / 3,
                                                        CITIES.get(i % 3),
                                                        Math.rint(
                                                                        2184
                                                                                + 25
                                                                                        * Math.sin(
                                                                                                i
                                                                                                                / 12.0
                                                                                                        + 2
                                                                                                                * (i
                                                                                                                        % 3)))
                                                                / 10))
                                .toArray(String[]::new));
                browser.awaitTexts(".count", "72 rows");
                // What is read at the start is history, and is not highlighted.
                browser.open(server.url());
                browser.awaitTexts("#state", "Live");
                browser.awaitTexts(".count", "72 rows");
                assertThat(browser.texts(".u-label"))
                        .containsExactlyInAnyOrder("window_start", "北京", "天津", "上海");
                assertThat(browser.texts(".rows tr.new")).isEmpty();
                // A highlight fades after ten seconds, unless the page's clock stands still.
                browser.evaluate("void (Date.now = (now => () => now)(Date.now()))");

                readings.send(
                        0,
                        reading(22, "天津", 221.5),
                        "{'op':'d','before':" + reading(21, "北京", 0) + "}");

                browser.awaitTexts(
                        "tr.corrected td:nth-child(2), tr.deleted td:nth-child(2)", "天津", "北京");
                assertThat(browser.texts("tr.corrected td:nth-child(3)"))
                        .containsExactly("221.5 220.8");
                assertThat(browser.texts("tr.corrected del")).containsExactly("220.8");
                browser.screenshot("topic-wide");
                assertThat(browser.texts(".changes li"))
                        .map(
                                text ->
                                        text.replaceFirst(
                                                " at [-0-9 ]*\\d\\d:\\d\\d:\\d\\d ", " at TIME "))
                        .containsExactlyInAnyOrder(
                                "corrected at TIME 2025-06-01 11:40:00 · 天津 voltage: 220.8 → 221.5",
                                "deleted at TIME 2025-06-01 11:30:00 · 北京 voltage: 216.3 readings:"
                                        + " 1");
                assertThat(browser.texts(".count")).containsExactly("71 rows");
                browser.becomePhone(1100);
                Eventually.holds(
                        () ->
                                assertThat(browser.evaluate("document.documentElement.scrollWidth"))
                                        .isEqualTo(390L));
                browser.screenshot("topic-narrow");
                assertThat(browser.complaints()).isEmpty();
                assertThat(
                                (List<?>)
                                        browser.evaluate(
                                                "performance.getEntriesByType('resource').map(entry"
                                                        + " => entry.name)"))
                        .isNotEmpty()
                        .allMatch(url -> url.toString().startsWith("http://127.0.0.1:"));

                browser.resize(1280, 800);
                browser.click("nav a:last-child");
                browser.awaitTexts("h1", "voltage_alerts");
                browser.awaitTexts("#state", "Live");
                browser.awaitTexts(".changes .corrected", "corrected");
                browser.screenshot("alerts");
                assertThat(
                                browser.evaluate(
                                        """
                                        import('./lines.js').then(lines => lines.joinLines(
                                          [[1, 2, 5], [3, 4]].map(times => new Map(times.map(time => [time, 7]))))[1].map(String).join())
                                        """))
                        .as("a line does not cross its missing windows")
                        .isEqualTo("7,7,null,null,7");
                server.close();
                browser.awaitTexts("#state", "Reconnecting");
                browser.screenshot("reconnecting");
                readings.send(0, reading(30, MARKUP, 230));
                server = new Served(broker.address(), "--port", port);
                browser.awaitTexts(".rows tbody tr:first-child td:nth-child(2)", MARKUP);
                browser.awaitTexts("#state", "Live");
                assertThat(browser.texts(".changes .corrected"))
                        .as("nothing came twice")
                        .hasSize(1);
                assertThat(browser.texts(".u-label")).contains(MARKUP);
                assertThat(
                                browser.evaluate(
                                        "document.querySelectorAll('main img, main"
                                                + " script').length"))
                        .isEqualTo(0L);
                assertThat(browser.evaluate("document.title"))
                        .isEqualTo("voltage_alerts · Tidemark");
            } finally {
                server.close();
            }
        }
    }

    @Test
    void itAsksForTheTokenAndShowsAnyTopicOrWhyNot() throws Exception {
        browser.resize(1280, 800);
        // An error lists only the first 50 topics by name, and other tests leave theirs behind.
        TestTopic topic = new TestTopic(Servers.kafka(), Servers.freshName("a_topic")).create(1);
        topic.send(
                0,
                "{'op':'c','after':{'id':9007199254740993}}",
                "{'op':'c','after':{'id':1}}",
                "{'op':'c','after':{'id':1}}",
                "{'op':'c','after':{'id':1}}",
                "{'op':'d','before':{'id':1}}");
        String token = "marker+5ecret/0123456789=";
        try (Served server =
                new Served(
                        Servers.kafka(),
                        "--topic",
                        topic.name(),
                        "--token-file",
                        Files.writeString(folder.resolve("token"), token).toString())) {
            browser.open(server.url() + "#" + topic.name());
            browser.awaitTexts("#state", "Locked");
            browser.type("#token", "wrong", Keys.ENTER);
            browser.awaitTexts("#problem", "That is not the token.");
            browser.type("#token", token, Keys.ENTER);

            browser.awaitTexts(".rows td", "1", "1", "9007199254740993");
            assertThat(browser.texts("h3")).contains("No chart");
            browser.open(server.url() + "#absent");
            browser.awaitTexts("#state", "Error");
            assertThat(browser.texts("#problem").get(0))
                    .startsWith("Unknown topic 'absent'.")
                    .contains(topic.name());
            browser.screenshot("error");
        }
    }
}
