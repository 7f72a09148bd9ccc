package io.tidemark.merge.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.tidemark.common.jdbc.Database;
import io.tidemark.merge.table.MergeTarget;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URLEncoder;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Properties;
import org.apache.flink.api.common.time.Deadline;

/**
 * Sends statements to ClickHouse's HTTP interface. None is ever sent twice unless it was not run.
 */
final class HttpClient {
    private static final Duration ANSWER_PATIENCE = Duration.ofMinutes(5);

    /** The longest that a server allows by default. */
    private static final Duration SESSION_TIMEOUT = Duration.ofHours(1);

    private final MergeTarget target;
    private final String settings;
    private final String session;

    HttpClient(MergeTarget target) {
        this(target, "", "");
    }

    private HttpClient(MergeTarget target, String settings, String session) {
        this.target = target;
        this.settings = settings;
        this.session = session;
    }

    MergeTarget target() {
        return target;
    }

    /** Sends these with each statement. */
    HttpClient withSettings(Map<String, String> values) {
        StringBuilder parameters = new StringBuilder();
        values.forEach((name, value) -> parameters.append("&" + name + "=" + value));
        return new HttpClient(target, parameters.toString(), session);
    }

    /** Runs statements in a session that exists, one at a time. They fail once it is gone. */
    HttpClient inSession(String id) {
        return new HttpClient(target, settings, sessionParameters(id) + "&session_check=1");
    }

    HttpClient outsideSession() {
        return new HttpClient(target, settings, "");
    }

    HttpClient inNewSession(String id) throws SQLException {
        new HttpClient(target, settings, sessionParameters(id)).send("SELECT 1", new byte[0]);
        return inSession(id);
    }

    private static String sessionParameters(String id) {
        return "&session_id=%s&session_timeout=%s"
                .formatted(URLEncoder.encode(id, UTF_8), SESSION_TIMEOUT.toSeconds());
    }

    /**
     * Gives the whole answer. Data is for an {@code INSERT} that ends with its format and a
     * newline.
     */
    byte[] send(String sql, byte[] data) throws SQLException {
        for (Deadline deadline = Deadline.fromNow(ANSWER_PATIENCE); ; pause()) {
            try {
                return post(sql.getBytes(UTF_8), data);
            } catch (SQLException e) {
                if (e.getErrorCode() != ServerErrors.SESSION_IS_LOCKED) {
                    throw e;
                } else if (deadline.isOverdue()) {
                    throw new SQLException(
                            "ClickHouse still runs or receives a statement of an earlier instance"
                                    + " of this job. End that instance, or wait for the server's"
                                    + " http_receive_timeout",
                            e.getSQLState(),
                            e.getErrorCode());
                }
            } catch (IOException e) {
                throw new SQLException(
                        "the connection to ClickHouse failed: "
                                + requireNonNullElse(e.getMessage(), "no answer"),
                        "08006",
                        e);
            }
        }
    }

    static void pause() throws SQLException {
        try {
            Thread.sleep(10);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException("The wait for ClickHouse was interrupted.", e);
        }
    }

    private byte[] post(byte[] sql, byte[] data) throws IOException, SQLException {
        Database database = target.database();
        Properties login = database.properties();
        String user = userOf(target) + ":" + login.getProperty("password", "");
        String authorization = "Basic " + Base64.getEncoder().encodeToString(user.getBytes(UTF_8));
        boolean encrypted = Boolean.parseBoolean(login.getProperty("ssl"));
        // Without waiting, an error could follow a part of the answer, under a success status.
        String path = "/?wait_end_of_query=1" + settings + session;
        HttpExchange exchange =
                new HttpExchange(
                        database.host(), database.port(), encrypted, answerPatienceMs(login));
        HttpExchange.Answer answer = exchange.post(path, authorization, sql, data);
        if (answer.status() != HttpURLConnection.HTTP_OK) {
            String state =
                    answer.status() == HttpURLConnection.HTTP_UNAUTHORIZED ? "28000" : "08006";
            throw failure(
                    new String(answer.body(), UTF_8),
                    new SQLException("HTTP status " + answer.status(), state));
        }
        return answer.body();
    }

    static String userOf(MergeTarget target) {
        return target.database().properties().getProperty("user", "default");
    }

    /** How long we wait for the server. */
    Duration patience() throws SQLException {
        int millis = answerPatienceMs(target.database().properties());
        return millis == 0 ? ANSWER_PATIENCE : Duration.ofMillis(millis);
    }

    /** The URL may set it, under the name that ClickHouse's own driver uses. */
    private static int answerPatienceMs(Properties login) throws SQLException {
        String millis =
                login.getProperty("socket_timeout", String.valueOf(ANSWER_PATIENCE.toMillis()));
        if (!millis.matches("\\d{1,9}")) {
            throw new SQLException("socket_timeout must be a number of milliseconds");
        }
        return Integer.parseInt(millis);
    }

    /** For an answer that has the status of a success, but not the form that was asked for. */
    SQLException unexpected(String answer) {
        return failure(answer, new SQLException("the answer is not ClickHouse's", "08006"));
    }

    private SQLException failure(String answer, SQLException otherwise) {
        SQLException error = ServerErrors.find(answer).orElse(otherwise);
        ServerErrors.refuseIfLasting(error, target);
        return error;
    }
}
