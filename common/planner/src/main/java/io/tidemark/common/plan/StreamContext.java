package io.tidemark.common.plan;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.Event;
import io.tidemark.common.change.TableShape;
import io.tidemark.common.eventtime.StreamClock;
import io.tidemark.common.eventtime.WallClock;
import io.tidemark.common.flink.RowProgram;
import io.tidemark.common.input.Ancestry;
import io.tidemark.common.input.ConnectorInput;
import io.tidemark.common.input.JobContext;
import io.tidemark.common.input.JoinInput;
import io.tidemark.common.input.JoinPlan;
import io.tidemark.common.input.QueryInput;
import io.tidemark.common.input.StreamResultInput;
import io.tidemark.common.input.Tolerance;
import io.tidemark.common.lateness.AllowedLateness;
import io.tidemark.common.lateness.LateDataFilterOperator;
import io.tidemark.common.lateness.LateDataFilterSpec;
import io.tidemark.common.lateness.WindowEnds;
import io.tidemark.common.normalize.FirstInsertOperator;
import io.tidemark.common.normalize.StreamRetention;
import io.tidemark.common.runtime.BaseOperator;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.settings.Settings;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.state.Clause;
import io.tidemark.common.state.RepairRequest;
import io.tidemark.common.state.RepairRequests;
import io.tidemark.common.state.StateSignature;
import io.tidemark.common.syntax.StreamOptions;
import io.tidemark.common.syntax.StreamStatement;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** What a stream reads, and the services that its planner needs. */
public final class StreamContext {
    private final StreamStatement stream;
    private final String name;
    private final String uid;
    private final SqlSession session;
    private final StreamExpressions expressions;
    private final String computedColumns;
    private final StreamSource source;
    private final RepairRequest repair;
    private final RollUps rollUps;
    private final boolean standardSql;
    private @Nullable LateDataFilterSpec lateDataSpec;
    private @Nullable IntervalWindows intervals;

    StreamContext(
            StreamStatement written,
            String name,
            boolean standardSql,
            SqlSession session,
            ScriptTables tables) {
        this.standardSql = standardSql;
        this.name = name;
        this.session = session;
        this.rollUps = tables.rollUps();
        this.uid = session.job().uid("stream", name);
        RepairRequests repairs = session.job().settings().repairs();
        this.repair = repairs.heals(uid) ? repairs.reread() : repairs.ofStream(name);
        Derivations derivations = tables.derivations();
        this.source =
                StreamSource.of(
                        written,
                        session,
                        tables,
                        new JoinedSource(session, derivations, name, uid, repair),
                        uid);
        this.stream = Subtables.resolve(source);
        this.expressions = new StreamExpressions(stream, source, session, derivations);
        this.computedColumns = derivations.computedText(written, eventTimeColumn());
        repairs.noteStartingOver(uid, stream.options().fillHistory() && readsOwnOperators());
        if (stream.options().fillHistory() && Ancestry.keepingOption(stream.options()).isEmpty()) {
            repairs.allowImpliedRebuild(name);
        }
        if (repairs.isImplied(name)) {
            job().warn(
                            stream.position(),
                            "stream '" + name + "' is rebuilt too, since the flags need that.");
        }
        if (isRebuilt()) {
            if (!stream.options().fillHistory()) {
                job().warn(
                                stream.position(),
                                "--rebuild computes stream '"
                                        + name
                                        + "' from all rows, also those that FILL_HISTORY 0 has left"
                                        + " out.");
            }
            source.readAgainFor(uid, repairs);
        }
    }

    /** The statement to plan. It reads one relation, which has the {@link #columns}. */
    StreamStatement statement() {
        return stream;
    }

    /** Whether it has input partitions and snapshots, and can be rebuilt. */
    boolean readsOwnOperators() {
        return !(source.input() instanceof QueryInput);
    }

    /** Whether {@code --rebuild} names it. */
    boolean isRebuilt() {
        return repair.readsAgain() && !repair.heals();
    }

    /** Whether its result is the exact changes of its table, only in another order. */
    boolean passesExactChanges() {
        return stream.onlyOrders()
                && stream.options().fillHistory()
                && Ancestry.keepingOption(stream.options()).isEmpty()
                && source.input().isExact();
    }

    /** That of its result. */
    Optional<Ancestry> ancestry() {
        return source.input()
                .ancestry()
                .flatMap(input -> input.through(uid, name, stream.options()));
    }

    /** Whether it stands for a GROUP BY, in which no column may stand bare beside a selector. */
    public boolean isStandardSql() {
        return standardSql;
    }

    public String name() {
        return name;
    }

    /** The prefix of the uids of the stream's operators. */
    public String uid() {
        return uid;
    }

    public JobContext job() {
        return session.job();
    }

    /** The columns that the statement's expressions can name. */
    public RowType columns() {
        return source.columns();
    }

    /** Those of {@link #columns} that identify a row; none if a view left the key out. */
    public List<String> key() {
        return source.key().get();
    }

    /** The event time's name. It is not among {@link #columns} if an upstream stream omitted it. */
    public String eventTimeColumn() {
        return source.eventTime().column();
    }

    /** Whether it reads a stream, whose event time may go by other names. */
    public boolean readsStream() {
        return source.readsStream();
    }

    public ZoneId localZone() {
        return session.localZone();
    }

    /** The rows of {@link #changes}: those of the table behind any view. */
    public TableShape source() {
        return source.input().shape();
    }

    /** Registers the stream's windows. {@code check} gets those of any stream that it rolls up. */
    public void cutInto(IntervalWindows own, Consumer<IntervalWindows> check) {
        intervals = own;
        if (source.input() instanceof JoinInput join) {
            JoinPlan.TimeOrigin time = join.time();
            String column = time.program().resultType().getFieldNames().get(time.column());
            if (!(time.input() instanceof StreamResultInput result)
                    || result.timeName().equals(column)) {
                rollUps.noteRead(time.input(), column, check);
            }
        } else if (!readsStream() || source.sourceTime() >= 0) {
            rollUps.noteRead(source.input(), eventTimeColumn(), check);
        }
    }

    /** The INTERVAL windows whose starts are the event times of this stream's result, if any. */
    Optional<IntervalWindows> resultWindows() {
        return stream.window() == null
                ? rollUps.windowsOf(source.input())
                : Optional.ofNullable(intervals);
    }

    public boolean closesAtEnd() {
        return job().settings().closesAtEnd();
    }

    private WallClock.Rest rest() {
        if (!stream.options().firesAtRest()
                || job().settings().get(Settings.END_OF_INPUT) == Settings.EndOfInput.KEEP_OPEN) {
            return WallClock.Rest.NEVER;
        }
        return closesAtEnd() ? WallClock.Rest.WHEN_QUIET : WallClock.Rest.WHEN_QUIET_OR_ENDED;
    }

    /** The clauses that decide what any stream keeps in state. Its planner adds further ones. */
    public StateSignature signature() {
        return new StateSignature("stream '" + name + "'", job().name())
                .repairedBy(repair)
                .withRemedy(remedy())
                .with(Clause.FROM, source.signature())
                .with(Clause.COMPUTED, computedColumns)
                .with(Clause.SOURCE_KEY, String.join(", ", source().keyNames()))
                .with(Clause.EVENT_TIME, eventTimeText())
                .with(Clause.IGNORE_UPDATE, stream.options().ignoreUpdate() ? "1" : "0");
    }

    private String remedy() {
        return repair.isAsked() && !repair.heals()
                ? "Its flag has already taken effect. Undo the edit, or give the flag a new label, as in %s@2."
                        .formatted(name)
                : "Undo the edit; or add --rebuild %s to compute the stream again from its table, or --from-now %1$s to start it empty."
                        .formatted(name);
    }

    private String eventTimeText() {
        return eventTimeColumn()
                + (stream.time().asTimestamp() ? " IN " + localZone().normalized() : "")
                + (stream.time().groupsNulls() ? " OR NULL" : "");
    }

    /** Whether each before-image in {@link #changes} equals a row that was sent earlier. */
    public boolean hasTrueBeforeImages() {
        return source.input() instanceof JoinInput join
                ? join.hasTrueBeforeImages()
                : readsStream() || (source.input() instanceof ConnectorInput && source().hasKey());
    }

    /**
     * Compiles the stream's WHERE and a select list: the event time, then some expressions.
     *
     * @param required if not empty, an expression that also filters out the rows in which it is
     *     NULL
     */
    public RowProgram project(List<List<Token>> selected, List<Token> required) {
        return expressions.project(selected, required);
    }

    /** Registers the stream's clock with its input. {@code projection} is from {@link #project}. */
    public LateDataFilterSpec admit(RowProgram projection, WindowEnds closing) {
        RowProgram time = expressions.eventTime();
        boolean instant =
                time.resultType().getTypeAt(0).is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE);
        StreamClock clock =
                new StreamClock(
                        name,
                        source.signature() + "." + eventTimeText(),
                        time,
                        new WallClock(
                                instant ? ZoneOffset.UTC : localZone(),
                                job().settings().get(Settings.MAX_FUTURE),
                                stream.options().trigger()
                                        == StreamOptions.Trigger.FORCE_WINDOW_CLOSE,
                                rest()));
        AllowedLateness lateness =
                new AllowedLateness(
                        stream.options(), source.eventTime().watermarkDelayMs(), closing);
        lateDataSpec =
                new LateDataFilterSpec(
                        name,
                        source(),
                        projection,
                        source.sourceTime(),
                        stream.time().groupsNulls(),
                        clock,
                        source.input().addClock(clock, lateness),
                        lateness,
                        repair);
        return lateDataSpec;
    }

    /**
     * The input of the stream's {@link LateDataFilterOperator}. Adds operators, so it is called
     * once.
     */
    public DataStream<Event> changes() {
        if (source.input().startsOver().isPresent() && !repair.readsAgain()) {
            job().settings().repairs().implyRebuild(name);
        }
        DataStream<Event> all = source.input().changesFor(uid);
        if (!stream.options().ignoreUpdate()) {
            return all;
        }
        List<StreamRetention> own =
                source.input().retentions().stream()
                        .filter(reader -> reader.stream().equals(name))
                        .toList();
        return FirstInsertOperator.filter(
                all, source(), name, own, signature(), repair, uid + "/ignore-update");
    }

    /** Where the stream's result may differ from a batch answer on purpose. */
    List<Tolerance> tolerances(DataStream<Event> result) {
        StreamOptions options = stream.options();
        String of = " in stream '" + name + "'";
        List<Tolerance> tolerances = new ArrayList<>();
        if (!closesAtEnd()) {
            tolerances.add(Tolerance.fromWatermark(result));
            tolerances.add(
                    new Tolerance(
                            Tolerance.Span.UNCLOSED,
                            BaseOperator.unclosedCounter(name),
                            null,
                            0,
                            0));
            tolerances.add(
                    new Tolerance(
                            Tolerance.Span.CLOCK,
                            "",
                            source.input().changes(),
                            requireNonNull(lateDataSpec).clockSlot(),
                            0));
        }
        if (options.ignoreUpdate()) {
            tolerances.add(Tolerance.always("IGNORE UPDATE 1" + of));
        }
        if (!options.fillHistory()) {
            tolerances.add(Tolerance.always("FILL_HISTORY 0" + of));
        }
        Long keepMs = options.keepMs();
        if (keepMs != null) {
            tolerances.add(behindWatermark(keepMs, "expired" + of));
        }
        Long deleteMs = options.ignoreDeleteAfterMs();
        if (deleteMs != null) {
            tolerances.add(behindWatermark(deleteMs, "IGNORE DELETE AFTER" + of));
        }
        return tolerances;
    }

    private Tolerance behindWatermark(long ms, String reason) {
        return new Tolerance(
                Tolerance.Span.UP_TO,
                reason,
                source.input().changes(),
                requireNonNull(lateDataSpec).clockSlot(),
                source.eventTime().watermarkDelayMs() + ms);
    }

    /** The start of a query, to which the caller adds a select list. */
    public SqlText selectList() {
        return expressions.selectList();
    }

    /** Compiles a select list over rows of another shape, such as a window's aggregates. */
    public RowProgram select(SqlText list, TableShape rows) {
        return select(list, rows, List.of());
    }

    /** The same with a condition, unless that is empty. */
    public RowProgram select(SqlText list, TableShape rows, List<Token> where) {
        return expressions.select(list, rows, where);
    }
}
