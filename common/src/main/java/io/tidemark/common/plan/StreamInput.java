package io.tidemark.common.plan;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.clock.StreamClock;
import io.tidemark.common.feed.ChangeFeed;
import io.tidemark.common.feed.ClockedFeed;
import io.tidemark.common.feed.JobParts;
import io.tidemark.common.feed.QueryFeed;
import io.tidemark.common.runtime.RowProgram;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.sql.Query;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.syntax.StreamStatement;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/** What a stream reads, and the services that its planner needs. */
public final class StreamInput {
    private final StreamStatement stream;
    private final String name;
    private final String uid;
    private final SqlSession session;
    private final ClockedFeed feed;
    private final List<Token> from;
    private final RowType columns;
    private final EventTime eventTime;
    private final String definition;

    StreamInput(StreamStatement stream, String name, SqlSession session, Tables tables) {
        this.stream = stream;
        this.name = name;
        this.session = session;
        this.uid = session.job().uid("stream", name);
        Query all =
                session.query(
                        new SqlText(stream.position()).add("SELECT * FROM ").add(stream.from()));
        ContextResolvedTable table =
                session.catalog().getTableOrError(session.qualify(stream.from()));
        String tableName = SqlSession.shortName(table.getIdentifier());
        this.columns = all.rowType();
        this.eventTime =
                EventTime.of(
                        stream,
                        table.getResolvedSchema(),
                        all.schema(),
                        session.watermarksBehind(all));
        this.definition =
                (tableName + " " + tables.viewText(table.getIdentifier().getObjectName())).strip();

        Token place = stream.from().get(0);
        Optional<ChangeFeed> direct = all.rowWise().map(Query.RowWise::feed);
        if (direct.isPresent() && direct.get() instanceof ClockedFeed clocked) {
            this.feed = clocked;
            this.from = stream.from();
            return;
        }
        if (direct.isPresent()) {
            throw place.error(
                    "a stream that reads a stream is not supported in this version. Read the same"
                            + " table with a larger INTERVAL.");
        }
        if (stream.ignoreExpired()) {
            job().warn(
                            place.position(),
                            "'"
                                    + tableName
                                    + "' is behind a join, an aggregate or a stock connector, so"
                                    + " its rows have one clock and no snapshot. IGNORE EXPIRED 1"
                                    + " will reject those that come out of order; allow for them"
                                    + " with WATERMARK.");
        }
        if (!all.insertOnly()) {
            refuseChangingFunctions(all);
        }
        all.demandBeforeImages();
        List<Integer> key =
                TableShape.of(tableName, table.getResolvedSchema()).keyNames().stream()
                        .map(columns::getFieldIndex)
                        .toList();
        TableShape unkeyed = new TableShape(tableName, columns, List.of());
        this.feed =
                new QueryFeed(
                        unkeyed.withKey(key),
                        () -> all.changes(unkeyed, uid + "/input"),
                        job().name(),
                        uid + "/input");
        this.from =
                List.of(
                        new Token(
                                Token.Kind.WORD,
                                session.exposeHidden(feed),
                                place.position(),
                                true));
    }

    public String name() {
        return name;
    }

    /** The prefix of the uids of the stream's operators. */
    public String uid() {
        return uid;
    }

    public JobParts job() {
        return session.job();
    }

    /** The columns that the statement's expressions can name. */
    public RowType columns() {
        return columns;
    }

    public String eventTimeColumn() {
        return eventTime.column();
    }

    public long watermarkMs() {
        return eventTime.watermarkMs();
    }

    public ZoneId localZone() {
        return session.localZone();
    }

    /** The rows of {@link #changes()}: those of the table behind any view. */
    public TableShape source() {
        return feed.shape();
    }

    /** The name after FROM and the text of its views, for the stream's {@link Definition}. */
    public String definition() {
        return definition;
    }

    public DataStream<Event> changes() {
        return feed.changes();
    }

    /** Starts the stream's clock, and gives its slot in {@link Clocks}. */
    public int startClock() {
        RowProgram time = selectWhere(selectList().add(Token.quote(eventTime.column())), List.of());
        boolean instant =
                time.resultType().getTypeAt(0).is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
        return feed.addClock(
                new StreamClock(
                        name,
                        time,
                        instant ? ZoneOffset.UTC : localZone(),
                        job().settings().get(Settings.MAX_FUTURE),
                        false),
                stream.ignoreExpired());
    }

    /** The start of a query, to which the caller adds a select list. */
    public SqlText selectList() {
        return new SqlText(stream.position()).add("SELECT ");
    }

    /** Compiles a select list over {@link #columns()}, as a program on the rows of the source. */
    public RowProgram selectWhere(SqlText list, List<Token> condition) {
        list.add(" FROM ").add(from).add(" AS " + stream.fromAlias().sql());
        return compile(condition.isEmpty() ? list : list.add(" WHERE ").add(condition));
    }

    /** Compiles a select list over other rows. */
    public RowProgram select(SqlText list, TableShape rows) {
        return compile(
                list.add(
                        " FROM "
                                + session.exposeHidden(
                                        ChangeFeed.of(
                                                rows,
                                                () -> {
                                                    throw new IllegalStateException(
                                                            "These rows are only planned against,"
                                                                    + " never read.");
                                                }))));
    }

    private RowProgram compile(SqlText text) {
        Query query = session.query(text);
        refuseChangingFunctions(query);
        return query.rowWise()
                .orElseThrow(
                        () ->
                                stream.position()
                                        .error(
                                                "a stream's expressions must each work on one row,"
                                                    + " but this one has a subquery, an aggregate"
                                                    + " that streams do not know, or a WHERE that"
                                                    + " is never true. Move that part into a"
                                                    + " view."))
                .program();
    }

    private void refuseChangingFunctions(Query query) {
        query.changingFunction()
                .ifPresent(
                        function -> {
                            throw stream.position()
                                    .error(
                                            "the stream depends on "
                                                    + function
                                                    + ", whose value would differ when a row is"
                                                    + " taken back. Store that value in a column of"
                                                    + " the source.");
                        });
    }
}
