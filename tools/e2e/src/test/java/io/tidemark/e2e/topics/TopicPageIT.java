package io.tidemark.e2e.topics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.openqa.selenium.interactions.PointerInput.Kind.MOUSE;
import static org.openqa.selenium.interactions.PointerInput.Kind.TOUCH;

import io.tidemark.e2e.support.Browser;
import io.tidemark.e2e.support.Eventually;
import io.tidemark.e2e.topics.PageServer.Voltages;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** How a topic's chart, rows and changes answer a user, in Chromium. */
class TopicPageIT {
    private static final String PLOT = ".u-over";
    private static final String LEGEND = ".u-value";
    private static final List<Integer> RING = List.of(0x80, 0x57, 0x00);
    private static final List<Integer> CROSS = List.of(0xad, 0x2c, 0x22);

    private static Browser browser;
    private static PageServer server;

    @BeforeAll
    static void start() throws Exception {
        browser = new Browser();
        server = new PageServer(null);
    }

    @AfterAll
    static void stop() throws Exception {
        IOUtils.closeAll(browser, server);
    }

    @BeforeEach
    void useAMouse() {
        browser.resize(1280, 800);
        browser.hover("html", 0.02);
    }

    private static boolean chartHas(List<Integer> colour) {
        return Boolean.TRUE.equals(
                browser.evaluate(
                        """
                        (canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data
                          .some((red, i, all) => i % 4 === 0 && arguments[0].every((part, j) => all[i + j] === part))
                        )(document.querySelector('canvas'))
                        """,
                        colour));
    }

    /** Waits until the legend tells this time of day for the plot's left edge. */
    private static void awaitChartStart(String time) {
        browser.hover(PLOT, 0.02);
        Eventually.holds(
                () ->
                        assertThat(browser.texts(LEGEND).get(0))
                                .isEqualTo("2025-06-01 " + time + ":00"));
    }

    private static Object colourOf(String city) {
        return browser.evaluate(
                "[...document.querySelectorAll('.u-series')].find(e =>"
                    + " e.innerText.includes(arguments[0])).querySelector('.u-marker').style.borderColor",
                city);
    }

    @Test
    void theLegendGivesOnlyValuesOfTheHoveredTimeAndElseTheNewest() throws Exception {
        server.newTopic().line("Aba", 0, 10, 200.5).line("Bao", 4, 6, 300.5).openIn(browser);

        browser.hover(PLOT, 0.1);
        browser.awaitTexts(LEGEND, "2025-06-01 08:10:00", "201.5", "--");
        browser.hover(PLOT, 0.5);
        browser.awaitTexts(LEGEND, "2025-06-01 08:50:00", "205.5", "305.5");
        browser.hover(PLOT, 0.9);
        browser.awaitTexts(LEGEND, "2025-06-01 09:30:00", "209.5", "--");
        browser.hover("h1", 0.5);
        browser.awaitTexts(
                ".u-series",
                "window_start 2025-06-01 09:40:00",
                "Aba 210.5",
                "Bao 306.5 at 09:00:00");
    }

    @Test
    void aMarkIsDrawnOnlyWhereItsChangeWas() throws Exception {
        Voltages topic = server.newTopic().line("Aba", 0, 10, 200.5).line("Bao", 0, 10, 202.5);
        topic.put(5, "Aba", 900.5);
        topic.openIn(browser);

        topic.delete(5, "Aba");
        topic.delete(10, "Aba");
        topic.delete(10, "Bao");
        browser.awaitTexts(".count", "19 rows");
        assertThat(chartHas(CROSS)).as("beyond the axes").isFalse();

        topic.put(1, "Bao", 204.5);
        topic.delete(2, "Bao");
        browser.awaitTexts(".count", "18 rows");
        assertThat(List.of(chartHas(RING), chartHas(CROSS))).containsOnly(true);
        browser.click(".u-series:last-child .u-label");
        assertThat(List.of(chartHas(RING), chartHas(CROSS)))
                .as("of a hidden line")
                .containsOnly(false);
        browser.click(".u-series:last-child .u-label");
        assertThat(List.of(chartHas(RING), chartHas(CROSS))).containsOnly(true);
        browser.drag(MOUSE, PLOT, 0.65, 0.95);
        awaitChartStart("09:00");
        assertThat(List.of(chartHas(RING), chartHas(CROSS)))
                .as("outside the zoom")
                .containsOnly(false);
    }

    @Test
    void theAddressHoldsTheTopicAndTheColumn() throws Exception {
        server.newTopic().line("Aba", 0, 3, 200.5);
        Voltages second = server.newTopic().line("Aba", 0, 3, 200.5);
        browser.open(server.url());
        browser.awaitTexts("#state", "Live");
        String first = browser.texts("#topics a").get(0);
        // The topics of other tests are listed too, so either of these two may be the first.
        Voltages other =
                second.name.equals(first) ? server.newTopic().line("Aba", 0, 3, 200.5) : second;
        Eventually.holds(() -> assertThat(browser.texts(other.link())).isNotEmpty());

        browser.click(other.link());
        browser.awaitTexts("h1", other.name);
        browser.awaitTexts(".count", "4 rows");
        browser.click("option[value=readings]");
        browser.awaitTexts(".card:has(canvas) h3", "readings over window_start");
        String address = browser.evaluate("location.href").toString();
        browser.back();
        browser.awaitTexts(".card:has(canvas) h3", "voltage over window_start");
        browser.back();
        browser.awaitTexts("h1", first);

        browser.open(address);
        browser.awaitTexts("h1, .card:has(canvas) h3", other.name, "readings over window_start");
    }

    @Test
    void aPhoneShowsTheCorrectedValueAndZoomsByTouch() throws Exception {
        browser.becomePhone(1100);
        Voltages topic = server.newTopic().line("Aba", 0, 10, 200.125);
        topic.openIn(browser);

        topic.put(10, "Aba", 220.48200000001);
        topic.put(10, "Aba", 220.48200000002);
        browser.awaitTexts(".changes .tag", "corrected", "corrected");
        assertThat(browser.isInView("tr.corrected td:nth-child(3)")).isTrue();
        assertThat(browser.texts("tr.corrected td:nth-child(3)"))
                .containsExactly("220.48200000002 220.48200000001");

        browser.drag(TOUCH, PLOT, 0.5, 0.9);
        awaitChartStart("08:50");
        browser.screenshot("topic-narrow-zoomed");
    }

    @Test
    void aLostServerIsToldInViewWithTheTimeOfTheLastData() throws Exception {
        browser.resize(1280, 400);
        try (PageServer own = new PageServer(null)) {
            Voltages topic = own.newTopic().line("Aba", 0, 30, 200.5);
            topic.openIn(browser);
            browser.evaluate("void (Date.now = () => new Date(2025, 5, 2, 10, 20, 30).getTime())");
            topic.put(31, "Aba", 200.5);
            browser.awaitTexts(".count", "32 rows");
            browser.evaluate("scrollTo(0, document.body.scrollHeight)");

            own.stopServing();

            browser.awaitTexts("#state", "Reconnecting");
            assertThat(browser.isInView("#problem")).isTrue();
            assertThat(browser.isInView("#as-of")).isTrue();
            assertThat(browser.isInView("h1")).as("still scrolled down").isFalse();
            assertThat(browser.texts("#as-of"))
                    .containsExactly("Not current: the last data is from 2025-06-02 10:20:30.");
            assertThat(browser.texts("h3"))
                    .contains("Rows as of 2025-06-02 10:20:30")
                    .doesNotContain("Current rows");
        }
    }

    @Test
    void aZoomStaysUntilItsResetIsPressed() throws Exception {
        Voltages topic = server.newTopic().line("Aba", 0, 10, 200.5).line("Bao", 0, 10, 300.5);
        topic.openIn(browser);
        assertThat(browser.texts(".reset-zoom")).isEmpty();
        browser.click(".u-series:last-child .u-label");
        browser.drag(MOUSE, PLOT, 0.5, 0.9);
        awaitChartStart("08:50");

        browser.click("option[value=readings]");
        browser.awaitTexts(".card:has(canvas) h3", "readings over window_start");
        awaitChartStart("08:50");
        topic.put(11, "Chao", 200.5);
        browser.awaitTexts(".u-label", "window_start", "Aba", "Bao", "Chao");
        awaitChartStart("08:50");
        assertThat(browser.texts(".legend [aria-pressed=false]")).containsExactly("Bao");

        browser.click(".reset-zoom");
        awaitChartStart("08:00");
        assertThat(browser.texts(".reset-zoom")).isEmpty();
    }

    @Test
    void aDeleteIsFoundWithItsValuesAndTimeAfterAFloodOfCorrections() throws Exception {
        Voltages topic = server.newTopic().line("Aba", 0, 3, 200.5).line("Bao", 0, 3, 300.5);
        topic.openIn(browser);

        topic.delete(1, "Aba");
        topic.delete(1, "Bao");
        IntStream.rangeClosed(1, 5_100).forEach(i -> topic.put(3, "Aba", i));
        topic.put(4, "Aba", 200.5);
        browser.awaitTexts(".count", "7 rows");

        browser.click("option[value=Deletes]");
        browser.awaitTexts(
                ".changes .what", "2025-06-01 08:10:00 · Bao", "2025-06-01 08:10:00 · Aba");
        browser.click("option[value=All]");
        browser.type(".change-search", "aba 08:10");
        browser.awaitTexts(".changes .values", "voltage: 201.5", "readings: 1");
        assertThat(browser.texts(".changes .time").get(0))
                .as("in the browser's zone")
                .matches("at 2025-06-0[23] \\d\\d:\\d\\d:07");
    }

    @Test
    void newDataLeavesTheSelectionAndTheFocus() throws Exception {
        Voltages topic = server.newTopic().line("Aba", 0, 3, 200.5);
        topic.put(0, "Aba", 100.5);
        server.newTopic().openIn(browser);

        browser.type(topic.link(), Keys.ENTER);
        browser.awaitTexts(".count", "4 rows");
        assertThat(browser.hasFocus(topic.link())).isTrue();

        int window = 4;
        for (String selector :
                List.of(
                        ".rows tbody tr:last-child td",
                        ".changes li:last-child .note",
                        ".card:has(canvas) h3",
                        ".u-label")) {
            browser.select(selector);
            String selected = browser.selection();
            topic.put(1, "Aba", window);
            topic.put(window, "City " + window, 200.5);
            window++;
            browser.awaitTexts(".count", window + " rows");
            assertThat(browser.selection()).as(selector).isNotEmpty().isEqualTo(selected);
        }
    }

    @Test
    void aCityHasOneColourInAllTopics() throws Exception {
        server.newTopic().line("Aba", 0, 3, 200.5).line("Bao", 0, 3, 300.5).openIn(browser);
        Object colour = colourOf("Bao");
        assertThat(colour).isNotEqualTo(colourOf("Aba"));

        server.newTopic().line("Bao", 0, 3, 300.5).openIn(browser);

        assertThat(colourOf("Bao")).isEqualTo(colour);
    }

    @Test
    void aCorrectionShowsTheDigitsThatDiffer() throws Exception {
        Voltages topic = server.newTopic();
        DoubleStream.of(220.48212345, 220.48234567, 221.33333333)
                .forEach(voltage -> topic.put(0, "Aba", voltage));

        topic.openIn(browser);

        assertThat(browser.texts(".changes li .note:last-child:not(span)"))
                .containsExactly("voltage: 220.482 → 221.333", "voltage: 220.4821 → 220.4823");
    }

    @Test
    void withoutAStatusThereIsNoTraceOfThePipeline() throws Exception {
        server.newTopic().line("Aba", 0, 3, 200.5).openIn(browser);

        assertThat(browser.texts("body").get(0)).doesNotContain("Pipeline");
        assertThat(browser.complaints()).isEmpty();
        assertThat(browser.evaluate("fetch('v1/status').then(answer => answer.status)"))
                .isEqualTo(404L);
    }
}
