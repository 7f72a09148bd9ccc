package io.tidemark.e2e.topics;

import static io.tidemark.e2e.topics.SampleStatus.job;
import static io.tidemark.e2e.topics.SampleStatus.scan;
import static io.tidemark.e2e.topics.SampleStatus.table;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidemark.common.error.NonRecoverableException;
import io.tidemark.e2e.support.Browser;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.topics.PageServer.Voltages;
import io.tidemark.sandbox.Ports;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The page's view of the jobs, in Chromium. Its screenshots are left in target/screenshots. */
class PipelinePageIT {
    private static final String MARKUP = "<img src=x onerror=document.title=1><b>bold</b>";
    private static final AtomicReference<Supplier<JsonNode>> STATUS = new AtomicReference<>();

    private static Browser browser;
    private static PageServer server;

    @BeforeAll
    static void start() throws Exception {
        browser = new Browser();
        server = new PageServer(() -> requireNonNull(STATUS.get()).get());
    }

    @AfterAll
    static void stop() throws Exception {
        IOUtils.closeAll(browser, server);
    }

    private static void open(JsonNode status) {
        STATUS.set(() -> status);
        browser.resize(1280, 800);
        browser.open(server.url());
        browser.awaitTexts("#state", "Live");
    }

    private static List<String> card(String job, String part) {
        return browser.texts(".job[data-job='" + job + "'] " + part);
    }

    /** Whether each column starts behind the given side of the one before it. */
    private static Object stepsFollow(String end, String start) {
        return browser.evaluate(
                """
                [...document.querySelectorAll('.step')].map(step => step.getBoundingClientRect())
                  .every((box, i, all) => i === 0 || all[i - 1][arguments[0]] < box[arguments[1]])
                """,
                end,
                start);
    }

    private static void assertFitsAPhone() {
        browser.becomePhone(1500);
        Eventually.holds(() -> assertThat(stepsFollow("bottom", "top")).isEqualTo(true));
        assertThat(browser.evaluate("document.documentElement.scrollWidth")).isEqualTo(390L);
    }

    @Test
    void jobsStandBetweenTheirSourcesAndTargetsWithTheirFigures() throws Exception {
        Voltages topic = server.newTopic().line("Aba", 0, 3, 200.5);
        open(SampleStatus.meters(topic.name));

        browser.awaitTexts(".place a", topic.name);
        browser.screenshot("pipeline-wide");
        assertThat(browser.texts(".place, .job h3"))
                .containsExactly(
                        "meters",
                        "sites",
                        "tariffs",
                        "meters-ingest",
                        "readings",
                        "meters-watermark",
                        "ordered",
                        "meters-window",
                        topic.name,
                        "meters-merge",
                        "warehouse");
        assertThat(stepsFollow("right", "left")).isEqualTo(true);
        assertThat(browser.isInView(".step.targets")).isTrue();
        assertThat(browser.texts(".job .state"))
                .containsExactly("Running", "Running", "Running", "Restarting");
        assertThat(browser.texts(".job .caught-up"))
                .containsExactly("Behind", "Caught up", "Caught up");
        assertThat(card("meters-window", "dl div"))
                .containsExactly(
                        "Lag 2 s",
                        "Unread 12",
                        "Checkpoint 5 min ago",
                        "Clock 2025-06-01 08:00:00",
                        "Late rows 7",
                        "⚠ Rejected 1,234",
                        "Parallelism 1");
        assertThat(browser.texts(".alarm dd")).containsExactly("1,234");
        assertThat(card("meters-ingest", ":is(.lag, .log-held) dd"))
                .containsExactly("3 min", "1.5 MiB");
        assertThat(card("meters-ingest", ".scans li"))
                .containsExactly(
                        "meters 250,000 of about 1,000,000 rows since it was truncated",
                        "sites 1,200 rows read since the job is new");
        assertThat(
                        browser.evaluate(
                                "[...document.querySelectorAll('progress')].map(bar =>"
                                        + " bar.position).join()"))
                .isEqualTo("0.25,-1");
        assertThat(card("meters-ingest", ".stopped li"))
                .containsExactly("tariffs Its primary key was dropped.");
        assertThat(card("meters-ingest", ".heals summary"))
                .containsExactly("2 heals, 1 audit, 42 rows mended (2 found only by an audit)");
        assertThat(card("meters-merge", ".failure p"))
                .containsExactly("The target refused the connection.");
        assertFitsAPhone();
        browser.screenshot("pipeline-narrow");
        assertThat(browser.complaints()).isEmpty();

        browser.type(".place a", Keys.ENTER);
        browser.awaitTexts("h1, .count, .job", topic.name, "4 rows");
        assertThat(browser.hasFocus("h1")).isTrue();
        browser.screenshot("pipeline-topic-narrow");
        browser.back();
        browser.awaitTexts(
                "h1, .count, #summary",
                "Pipeline",
                "4 jobs: 3 running, 1 restarting · 2 scans · 1 stopped table · 1,234 rejected"
                        + " rows");
    }

    @Test
    void whereAPipelineBranchesEachTopicNamesItsJobs() throws Exception {
        open(
                SampleStatus.of(
                        job(
                                "shop",
                                0,
                                List.of("database shop"),
                                List.of("topic orders", "topic audit")),
                        job("crm", 0, List.of("files /data/crm"), List.of("topic people"))
                                .put("state", "FINISHED"),
                        job(
                                        "join",
                                        1,
                                        List.of("topic orders", "topic people"),
                                        List.of("topic sales"))
                                .put("state", "KILLED"),
                        job(
                                        "merge",
                                        2,
                                        List.of("topic sales", "topic orders"),
                                        List.of("table sales"))
                                .put("state", "UNREACHABLE")));

        browser.screenshot("pipeline-branches");
        assertThat(browser.texts(".step"))
                .filteredOn(text -> !text.contains("Checkpoint"))
                .containsExactly(
                        "Sources Database shop to shop Files /data/crm to crm",
                        "Topic orders from shop to join, merge Topic people from crm",
                        "Topic sales",
                        "Targets Topic audit from shop Table sales");
        assertThat(browser.texts(".job .state"))
                .containsExactly("Running", "Finished", "Killed", "Unreachable");
    }

    private static JsonNode mirror(int firstScan, long read) {
        List<String> names =
                IntStream.range(0, 300).mapToObj(i -> "table public.customer_orders_" + i).toList();
        ObjectNode mirror = job("mirror", 0, names, names).put("lagMs", read);
        IntStream.range(firstScan, 300)
                .forEach(
                        i ->
                                scan(mirror, "orders_" + i, "the job is new", read, 9_000)
                                        .put("heals", 1));
        return SampleStatus.of(mirror);
    }

    @Test
    void aRefreshKeepsTheSelectionTheFocusAndWhatIsScrolledOrOpen() throws Exception {
        open(mirror(0, 1_000));
        browser.screenshot("pipeline-mirror");
        browser.click(".heals summary");
        browser.select(".scans [data-table=orders_5] .note");
        browser.evaluate("document.querySelector('.sources ul').scrollTop = 500");

        STATUS.set(() -> mirror(2, 8_000));

        browser.awaitTexts(".lag dd, .scans h4", "8 s", "Scanning 298 tables");
        assertThat(browser.selection()).isEqualTo("since the job is new");
        assertThat(browser.hasFocus(".heals[open] summary")).isTrue();
        assertThat(browser.evaluate("document.querySelector('.sources ul').scrollTop"))
                .isEqualTo(500L);
        assertFitsAPhone();
    }

    @Test
    void namesAndCausesStayText() {
        String longName = "x".repeat(300);
        ObjectNode job =
                job(
                                MARKUP,
                                0,
                                List.of("table " + MARKUP),
                                List.of("topic " + MARKUP, "files " + longName))
                        .put("lastFailure", MARKUP);
        scan(job, MARKUP, MARKUP, 1, 2);
        table(job, longName).put("stopCause", MARKUP);

        open(SampleStatus.of(job));

        assertThat(
                        browser.texts(
                                ".job h3, .place[data-kind=table], .place[data-kind=topic], .scans"
                                        + " strong, .stopped li div, .failure p"))
                .hasSize(6)
                .containsOnly(MARKUP);
        assertThat(browser.texts(".scans .note")).containsExactly("since " + MARKUP);
        assertThat(browser.evaluate("document.querySelectorAll('main img, main b').length"))
                .isEqualTo(0L);
        assertFitsAPhone();
    }

    @Test
    void figuresThatCannotBeRenewedStayAndAreMarkedAsOld() throws Exception {
        open(SampleStatus.meters("averages"));

        STATUS.set(
                () -> {
                    throw new NonRecoverableException("no cluster answers at <b>there</b>.");
                });

        browser.awaitTexts("#problem", "No cluster answers at <b>there</b>.");
        assertThat(browser.evaluate("fetch('v1/status').then(answer => answer.status)"))
                .isEqualTo(503L);
        assertThat(browser.texts("#as-of").get(0))
                .matches("Not current: the last data is from .*\\d\\d:\\d\\d:\\d\\d\\.");
        assertThat(browser.texts("#pipeline.old .job")).hasSize(4);
        browser.screenshot("pipeline-old");

        STATUS.set(SampleStatus::of);
        browser.awaitTexts("#empty, #notice, .job", "No jobs yet. They show here once they run.");
    }

    @Test
    void figuresAreOldAlsoWhileTheNextAnswerHangs() {
        JsonNode status = SampleStatus.meters("averages");
        open(status);
        CompletableFuture<Boolean> asked = new CompletableFuture<>();
        CompletableFuture<JsonNode> answer = new CompletableFuture<>();
        STATUS.set(
                () -> {
                    asked.complete(true);
                    return answer.join();
                });
        try {
            assertThat(asked).succeedsWithin(Eventually.PATIENCE);
            browser.evaluate("void (Date.now = (now => () => now() + 60_000)(Date.now))");

            browser.awaitTexts("#state", "Waiting");
            assertThat(browser.texts("#pipeline.old .job")).hasSize(4);
        } finally {
            answer.complete(status);
        }
        browser.awaitTexts("#state, #pipeline.old", "Live");
    }

    @Test
    void thePipelineNeedsTheTokenButNoKafka() throws Exception {
        String token = "marker+5ecret/0123456789=";
        JsonNode status = SampleStatus.of(job("mirror", 0, List.of(), List.of()));
        Map<String, String> noKafka = Map.of("bootstrap.servers", "127.0.0.1:" + Ports.free());
        try (PageServer own = new PageServer(noKafka, token, () -> status)) {
            own.loseKafka();
            browser.open(own.url());
            browser.awaitTexts("#state, .job", "Locked");
            assertThat(browser.evaluate("fetch('v1/status').then(answer => answer.status)"))
                    .isEqualTo(401L);

            browser.type("#token", token, Keys.ENTER);

            Eventually.holds(
                    () ->
                            assertThat(
                                            browser.evaluate(
                                                    "performance.getEntriesByName(new"
                                                            + " URL('v1/topics',"
                                                            + " location.href).href).some(entry =>"
                                                            + " entry.responseStatus === 503)"))
                                    .isEqualTo(true));
            browser.awaitTexts("#state, #notice, #empty, #views a, .job h3", "Live", "mirror");
        }
    }
}
