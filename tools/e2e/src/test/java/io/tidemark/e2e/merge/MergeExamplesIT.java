package io.tidemark.e2e.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidemark.common.jdbc.DatabaseProduct;
import io.tidemark.e2e.support.Cli;
import io.tidemark.e2e.support.Project;
import io.tidemark.e2e.support.TargetDatabase;
import io.tidemark.e2e.support.TestTopic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The scripts in sql/merge, and the manual's query on their history. */
class MergeExamplesIT {
    private static final DateTimeFormatter MICROS =
            DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS").withZone(ZoneOffset.UTC);

    private final TestTopic topic = TestTopic.unborn();

    @TempDir Path folder;
    @AutoClose TargetDatabase database;

    private Cli start(String example) throws IOException {
        return Cli.start(
                folder,
                Files.readString(Path.of(Project.script("merge/" + example))),
                "-D",
                "tidemark.kafka=" + topic.brokers(),
                "-D",
                "TOPIC=" + topic.name(),
                "-D",
                "DW_URL=" + database.url(),
                "-D",
                "DW_USER=" + database.user());
    }

    private static String order(String status, int version, Instant committed) {
        return "{'op':'u','source':{'ts_ms':%d},'after':{'order_id':'A-1','status':'%s','amount':25,'version':%d,'update_time':'2025-06-01 08:00:00'}}"
                .formatted(committed.toEpochMilli(), status, version);
    }

    private List<String> ordersAt(Instant moment) throws IOException, SQLException {
        String manual = Files.readString(Project.HOME.resolve("docs/merge.md"));
        String query = manual.split("```pgsql\n", 2)[1].split(";", 2)[0];
        return database.rows(
                query.replace("order_history", database.merged("order_history"))
                        .replace("2025-06-01 08:00:00.000000", MICROS.format(moment)));
    }

    @ParameterizedTest
    @EnumSource
    void aRefundThatOvertakesItsPaymentWins(DatabaseProduct product) throws Exception {
        database = new TargetDatabase(product);
        Instant placed = Instant.now().truncatedTo(ChronoUnit.SECONDS).minusSeconds(60);
        topic.create(1)
                .send(
                        0,
                        order("placed", 1, placed),
                        order("refunded", 3, placed.plusSeconds(20)),
                        order("paid", 2, placed.plusSeconds(10)));

        try (Cli job = start("orders")) {
            job.until(
                    () ->
                            assertThat(database.rows("SELECT status FROM order_history_current"))
                                    .containsExactly("refunded"));
        }

        assertThat(database.rows("SELECT status, version FROM " + database.merged("dwd_order")))
                .containsExactly("refunded,3");
        assertThat(ordersAt(placed.minusMillis(1))).isEmpty();
        assertThat(ordersAt(placed.plusSeconds(15))).containsExactly("A-1,placed");
        assertThat(ordersAt(placed.plusSeconds(20))).containsExactly("A-1,refunded");
    }

    @Test
    void theClickLogKeepsEachClick() throws Exception {
        database = new TargetDatabase(DatabaseProduct.CLICKHOUSE);
        String click = "{'user_id':7,'page':'/cart','clicked_at':'2025-06-01 08:00:00'}";
        topic.create(1).send(0, click, click);

        try (Cli job = start("clicks")) {
            job.until(
                    () ->
                            assertThat(database.rows("SELECT user_id, page FROM click_log"))
                                    .containsExactly("7,/cart", "7,/cart"));
        }
    }
}
