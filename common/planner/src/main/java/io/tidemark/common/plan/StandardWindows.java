package io.tidemark.common.plan;

import static java.util.Objects.requireNonNull;

import io.tidemark.common.change.TableShape;
import io.tidemark.common.error.ScriptException;
import io.tidemark.common.input.ChangeInput;
import io.tidemark.common.input.TableInput;
import io.tidemark.common.script.Script;
import io.tidemark.common.script.SqlStatement;
import io.tidemark.common.script.SqlText;
import io.tidemark.common.script.Token;
import io.tidemark.common.script.TokenCursor;
import io.tidemark.common.sql.Query;
import io.tidemark.common.sql.SqlSession;
import io.tidemark.common.state.RepairFlag;
import io.tidemark.common.syntax.GroupedQuery;
import io.tidemark.common.syntax.QueryBlocks;
import io.tidemark.common.syntax.QueryWrite;
import io.tidemark.common.syntax.StreamStatement;
import io.tidemark.common.syntax.TimeBucket;
import io.tidemark.common.syntax.WindowFunction;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

/**
 * Runs the windows of standard SQL on our engine. Each {@code SELECT} that groups our own rows by
 * windows becomes a stream, named after what its statement writes, and the statement reads that.
 */
final class StandardWindows {
    private static final List<String> FUNCTIONS =
            List.of("TUMBLE", "HOP", "SESSION", TimeBucket.DATE_TRUNC, TimeBucket.TIME_BUCKET);

    private final SqlSession session;
    private final ScriptStreams streams;
    private final Set<String> ownFunctions;
    private final Set<String> takenNames = new HashSet<>();
    private final Set<String> added = new HashSet<>();
    private final Set<String> ofTableFunctions = new TreeSet<>();

    /** {@code ownFunctions} are those that the script declares. */
    StandardWindows(
            Script script, SqlSession session, ScriptStreams streams, Set<String> ownFunctions) {
        this.session = session;
        this.streams = streams;
        this.ownFunctions = ownFunctions;
        script.statements().stream()
                .filter(statement -> statement.startsWith("CREATE", "STREAM"))
                .flatMap(statement -> nameIn(statement).stream())
                .forEach(name -> takenNames.add(name.get(0).value()));
    }

    /** The streams that stand for {@code TUMBLE}, {@code HOP} and {@code SESSION}. */
    Set<String> ofTableFunctions() {
        return Collections.unmodifiableSet(ofTableFunctions);
    }

    SqlStatement rewrite(SqlStatement statement) {
        List<Token> tokens = statement.tokens();
        if (!Token.occurIn(tokens, "GROUP", "BY")
                || FUNCTIONS.stream().noneMatch(name -> Token.occurIn(tokens, name, "("))) {
            return statement;
        }
        return new SqlStatement(
                QueryBlocks.rewrite(
                        tokens,
                        (block, tables) -> replace(block, tables, statement).orElse(block)));
    }

    private Optional<List<Token>> replace(
            List<Token> block, UnaryOperator<List<Token>> tables, SqlStatement statement) {
        if (GroupedQuery.groupsWindowFunction(block)) {
            try {
                GroupedQuery query = GroupedQuery.parse(block, tables);
                return overTableFunction(
                                query, query.select().named(freeName(statement)), statement)
                        .flatMap(stream -> add(query, stream, true));
            } catch (ScriptException e) {
                // Flink's windows are refused only over our tables.
                if (readsOwnRows(block, tables)) {
                    throw e;
                }
                return Optional.empty();
            }
        }
        return groupedByTime(block, tables)
                .map(
                        query ->
                                byBucketsIfPossible(
                                                block,
                                                tables,
                                                query.select().named(freeName(statement)))
                                        .orElseGet(
                                                () -> new FlinkGroupBy(query, session).tokens()));
    }

    private Optional<GroupedQuery> groupedByTime(
            List<Token> block, UnaryOperator<List<Token>> tables) {
        try {
            return Optional.of(GroupedQuery.parseForFlink(block, tables))
                    .filter(
                            query ->
                                    query.groupsByTime()
                                            && query.function() == null
                                            && Stream.of(
                                                            TimeBucket.DATE_TRUNC,
                                                            TimeBucket.TIME_BUCKET)
                                                    .noneMatch(ownFunctions::contains));
        } catch (ScriptException notSuchAQuery) {
            return Optional.empty();
        }
    }

    private Optional<List<Token>> byBucketsIfPossible(
            List<Token> block, UnaryOperator<List<Token>> tables, Token name) {
        try {
            GroupedQuery query = GroupedQuery.parse(block, tables);
            return byBuckets(query, name).flatMap(stream -> add(query, stream, false));
        } catch (ScriptException e) {
            if (session.job().settings().repairs().names(RepairFlag.REBUILD, name.value())) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private Optional<List<Token>> add(
            GroupedQuery query, StreamStatement stream, boolean hasTableFunction) {
        return streams.addUnnamed(stream, hasTableFunction)
                .map(result -> read(query, stream, result, hasTableFunction));
    }

    private List<Token> read(
            GroupedQuery query,
            StreamStatement stream,
            List<Token> result,
            boolean hasTableFunction) {
        takenNames.add(stream.name().value());
        added.add(stream.name().value());
        if (hasTableFunction) {
            ofTableFunctions.add(stream.name().value());
        }
        return Token.concat(
                query.select().generating(query.distinct() ? "SELECT DISTINCT" : "SELECT"),
                Token.list(query.namedItems().stream().map(item -> List.of(item.name())).toList()),
                query.select().generating("FROM"),
                result,
                query.resultOrder().clause());
    }

    private Optional<StreamStatement> byBuckets(GroupedQuery query, Token name) {
        return query.bucket()
                .flatMap(
                        bucket -> {
                            LogicalType type =
                                    FlinkGroupBy.typeOf(bucket.column(), query.from(), session);
                            return bucket.periods()
                                    .windows(
                                            type.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE),
                                            session.localZone())
                                    .map(
                                            windows ->
                                                    query.toStream(
                                                            name,
                                                            bucket,
                                                            windows,
                                                            type.is(LogicalTypeRoot.DATE)));
                        });
    }

    private Optional<StreamStatement> overTableFunction(
            GroupedQuery query, Token name, SqlStatement statement) {
        Query all = StreamSource.selectAll(query.from().first(), session);
        WindowFunction function = requireNonNull(query.function());
        LogicalType time =
                all.schema()
                        .getColumn(function.time().value())
                        .orElseThrow(() -> session.unknownColumn(function.time()))
                        .getDataType()
                        .getLogicalType();
        boolean isAttribute =
                TableShape.isTimestamp(time) && LogicalTypeChecks.isTimeAttribute(time);
        // In these cases Flink's own operators lose no row.
        boolean suitsFlink =
                isAttribute
                        && (LogicalTypeChecks.isProctimeAttribute(time)
                                || (!query.isWindowAggregate() && !function.name().is("SESSION"))
                                || (all.inputs().stream().allMatch(TableInput::insertOnly)
                                        && takesOnlyInserts(statement)));
        return suitsFlink || all.inputs().stream().noneMatch(ChangeInput.class::isInstance)
                ? Optional.empty()
                : Optional.of(
                        query.toStream(
                                name,
                                all.rowType().getFieldNames(),
                                time.is(LogicalTypeRoot.TIMESTAMP_WITH_LOCAL_TIME_ZONE)));
    }

    /** Whether it writes a declared table without a key, which may not take a corrected window. */
    private boolean takesOnlyInserts(SqlStatement statement) {
        return QueryWrite.parse(statement)
                .flatMap(write -> session.findDeclared(session.qualify(write.target().path())))
                .filter(target -> target.schema().getPrimaryKey().isEmpty())
                .isPresent();
    }

    /**
     * Whether a table function's own table has rows of ours, by event time. In doubt, Flink reports
     * the error.
     */
    private boolean readsOwnRows(List<Token> block, UnaryOperator<List<Token>> tables) {
        try {
            GroupedQuery.TimedTable input = GroupedQuery.inputOf(block, tables);
            Query time =
                    session.query(
                            new SqlText(block.get(0).position())
                                    .add("SELECT * FROM ")
                                    .add(input.table()));
            return time.inputs().stream().anyMatch(ChangeInput.class::isInstance)
                    && time.schema()
                            .getColumn(input.time().value())
                            .map(column -> column.getDataType().getLogicalType())
                            .filter(
                                    type ->
                                            TableShape.isTimestamp(type)
                                                    && LogicalTypeChecks.isTimeAttribute(type)
                                                    && (LogicalTypeChecks.isProctimeAttribute(type)
                                                            || time.inputs().stream()
                                                                    .allMatch(
                                                                            TableInput
                                                                                    ::insertOnly)))
                            .isEmpty();
        } catch (ScriptException e) {
            return false;
        }
    }

    private String freeName(SqlStatement statement) {
        String stem =
                nameIn(statement)
                        .map(
                                path ->
                                        statement.startsWith("CREATE", "TOPIC")
                                                ? path.get(0).value()
                                                : SqlSession.shortName(session.qualify(path)))
                        .orElse(statement.startsWith("EXPLAIN") ? "explained" : "select");
        String name = stem;
        for (int number = 2; takenNames.contains(name); number++) {
            name = stem + "_" + number;
        }
        return name;
    }

    /** What a statement creates or writes. */
    private static Optional<List<Token>> nameIn(SqlStatement statement) {
        TokenCursor cursor = statement.cursor();
        if (!cursor.accept("INSERT") && !cursor.accept("CREATE")) {
            return Optional.empty();
        }
        cursor.accept("TEMPORARY");
        if (!cursor.atEnd()) {
            cursor.next();
        }
        cursor.accept("IF", "NOT", "EXISTS");
        return cursor.atEnd() || !cursor.peek().isIdentifier()
                ? Optional.empty()
                : Optional.of(cursor.path("a name"));
    }

    /** The streams that stand for any standard window. */
    Set<String> names() {
        return Collections.unmodifiableSet(added);
    }
}
