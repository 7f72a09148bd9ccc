package io.tidemark.ingest.cdc;

import io.tidemark.common.change.Origin;
import io.tidemark.common.change.SourceShard;
import io.tidemark.ingest.follow.FollowerHost;
import io.tidemark.ingest.follow.Report;
import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.table.CaptureSpec;
import io.tidemark.ingest.table.SourceTable;
import io.tidemark.ingest.table.TableChecks;
import io.tidemark.ingest.table.TableRef;
import java.io.Closeable;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.connect.data.Struct;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the records of one reader into transactions, and reports each at its commit, so that no
 * checkpoint cuts it. A very large one is reported in parts, and its changes are counted. After a
 * restore it is read again from its start, in the same order, and so many are passed over.
 */
final class Transactions implements Closeable {
    private static final int MOST_CHANGES = 50_000;
    private static final long MOST_BYTES = 16 << 20;
    private static final String LACKS_A_COLUMN = "its changes in the log lack a declared column";

    /** Neighbouring changes of one table. */
    private record Run(CaptureSpec capture, TableRef table, List<Sighting> rows) {
        @SuppressWarnings(
                "ReferenceEquality") // Comparing two captures would cost more than the change.
        boolean isOf(CaptureSpec otherCapture, TableRef otherTable) {
            return capture == otherCapture && table.equals(otherTable);
        }
    }

    /** A declared table, or a whole database. */
    private record Member(
            CaptureSpec capture, Predicate<TableRef> chooses, Map<TableRef, Reader> readers) {}

    private record Reader(
            CaptureSpec capture, StructReader structs, TupleReader tuples, SourceShard shard) {

        Origin origin(String place, long offset, long commitMs) {
            return new Origin(0, place, offset, commitMs, System.currentTimeMillis(), shard);
        }
    }

    private final FollowerHost host;
    private final List<Member> members = new ArrayList<>();
    private final Map<TableRef, List<Member>> membersByTable = new HashMap<>();
    private final DeferrableKeys held;
    private final UnloggedValues unlogged;
    private final long until;
    private final Consumer<DatabaseLog.Progress> onProgress;
    private final Map<String, Long> seen = new HashMap<>();
    private final List<Run> waiting = new ArrayList<>();
    private DatabaseLog.Progress progress;
    private int changes;
    private long bytes;

    private long transactionId;
    private boolean repeated;
    private boolean ended;

    /**
     * @param until the offset from which another reader takes over
     */
    Transactions(
            DatabaseLog log,
            List<CaptureSpec> captures,
            FollowerHost host,
            IdentityHashMap<CaptureSpec, List<SourceTable>> reviewed,
            DatabaseLog.Progress from,
            long until,
            Consumer<DatabaseLog.Progress> onProgress)
            throws SQLException {

        this.host = host;
        this.progress = from;
        this.until = until;
        this.onProgress = onProgress;
        this.ended = from.position().offset() >= until;
        this.held = new DeferrableKeys(log);
        this.unlogged = new UnloggedValues(log, host, reviewed);
        for (CaptureSpec capture : captures) {
            members.add(
                    new Member(
                            capture,
                            new TableChecks(capture, host.connections().of(capture)).chooser(),
                            new HashMap<>()));
        }
    }

    static void report(LogNote.Unlogged gap, CaptureSpec capture, FollowerHost host) {
        if (gap.lost()) {
            host.lose(capture, gap.table(), gap.cause());
        } else {
            host.heal(capture, gap.table(), gap.cause());
        }
    }

    boolean haveEnded() {
        return ended;
    }

    void take(LogNote note) throws SQLException, IOException, InterruptedException {
        if (ended) {
            return;
        }
        if (note instanceof TupleChange change && !repeated) {
            change(change);
        } else if (note instanceof LogNote.StructChange change) {
            change(change.message());
        } else if (note instanceof LogNote.Begin begin) {
            // A slot starts where it was last released, which is before our position.
            repeated = begin.commitOffset() < progress.position().offset();
            ended = begin.commitOffset() >= until;
            transactionId = begin.transactionId();
        } else if (note instanceof LogNote.Commit commit) {
            commit(commit.position());

        } else if (note instanceof LogNote.Size size) {
            bytes += changes > 0 ? size.bytes() : 0;
        } else if (note instanceof LogNote.Altered ddl) {
            for (Member member : membersOf(ddl.table())) {
                if (member.capture.mirror() != null) {
                    host.altered(
                            member.capture,
                            ddl.table(),
                            ddl.newNames(),
                            progress.position().offset());
                }
            }
        } else if (note instanceof LogNote.Unlogged gap && !repeated) {
            for (Member member : gap.table() == null ? members : membersOf(gap.table())) {
                // Of a former log's table no row is known yet.
                report(
                        until == Long.MAX_VALUE
                                ? gap
                                : new LogNote.Unlogged(gap.table(), gap.cause(), true),
                        member.capture,
                        host);
            }
        }
    }

    private List<Member> membersOf(TableRef table) {
        return membersByTable.computeIfAbsent(
                table,
                unused -> members.stream().filter(member -> member.chooses.test(table)).toList());
    }

    /** Null if the table's changes are to be dropped. */
    @SuppressWarnings(
            "ReferenceEquality") // Each definition of a mirror's table has a capture of its own.
    private @Nullable Reader readerOf(Member member, TableRef table) {
        CaptureSpec capture =
                member.capture.mirror() == null
                        ? member.capture
                        : host.tableIn(member.capture, table);
        Reader reader = member.readers.get(table);
        if (capture != null && (reader == null || reader.capture != capture)) {
            reader =
                    new Reader(
                            capture,
                            new StructReader(capture),
                            new TupleReader(capture),
                            capture.shardOf(table));
            member.readers.put(table, reader);
        }
        return capture == null ? null : reader;
    }

    private void change(Struct message) throws InterruptedException {
        Struct source = message.getStruct("source");
        TableRef table = new TableRef(source.getString("db"), source.getString("table"));
        for (Member member : membersOf(table)) {
            Reader reader = readerOf(member, table);
            if (reader == null) {
                continue;
            }
            Origin origin =
                    reader.origin(
                            source.getString("file"),
                            source.getInt64("pos"),
                            source.getInt64("ts_ms"));
            List<Sighting> rows = new ArrayList<>(1);
            if (!reader.structs.read(table, message, origin, rows::add)) {
                host.lose(reader.capture, table, LACKS_A_COLUMN);
            }
            add(reader.capture, table, rows);
        }
    }

    private void change(TupleChange change) throws SQLException, IOException, InterruptedException {
        TableRef table = change.relation().table();
        for (Member member : membersOf(table)) {
            Reader reader = readerOf(member, table);
            if (reader == null) {
                continue;
            }
            CaptureSpec capture = reader.capture;
            List<TupleReader.Images> parts = reader.tuples.imagesOf(change);
            if (parts.isEmpty()) {
                host.lose(capture, table, LACKS_A_COLUMN);
            }
            for (TupleReader.Images images : parts) {
                List<Sighting> rows =
                        reader.tuples.read(
                                change,
                                images,
                                reader.origin("lsn", change.lsn(), change.commitMs()),
                                (key, columns) ->
                                        unlogged.lookUp(
                                                member.capture,
                                                capture,
                                                table,
                                                key,
                                                columns,
                                                transactionId));
                if (held.holds(capture, change.relation(), images)) {
                    held.add(capture, table, reader.tuples.keyOf(images.newest()), images, rows);
                } else {
                    add(capture, table, rows);
                }
            }
        }
    }

    private void add(CaptureSpec capture, TableRef table, List<Sighting> rows)
            throws InterruptedException {
        // Each table of a mirror counts for itself, since one may be stopped in only one of the
        // readings.
        String name =
                capture.mirror() == null
                        ? LogFollower.nameOf(capture)
                        : LogFollower.nameOf(capture) + "." + table.name();
        if (seen.merge(name, 1L, Long::sum) <= progress.sent().getOrDefault(name, 0L)) {
            return;
        }
        if (changes >= MOST_CHANGES || bytes > MOST_BYTES) {
            Map<String, Long> sent = new HashMap<>(progress.sent());
            seen.forEach(
                    (other, count) ->
                            sent.merge(other, other.equals(name) ? count - 1 : count, Math::max));
            send(new DatabaseLog.Progress(progress.position(), sent));
            host.endBatch();
        }
        Run last = waiting.isEmpty() ? null : waiting.get(waiting.size() - 1);
        if (last == null || !last.isOf(capture, table)) {
            last = new Run(capture, table, new ArrayList<>());
            waiting.add(last);
        }
        last.rows.addAll(rows);
        changes++;
    }

    private void commit(LogPosition position) throws IOException, InterruptedException {
        held.release(
                (capture, table, rows, size) -> {
                    add(capture, table, rows);
                    bytes += size;
                });
        if (position.offset() >= progress.position().offset()) {
            // A quiet stretch may lie before the transaction of which a part has been sent.
            send(new DatabaseLog.Progress(position, seen.isEmpty() ? progress.sent() : Map.of()));
            ended = position.offset() >= until;
        }
        seen.clear();
        repeated = false;
    }

    private void send(DatabaseLog.Progress next) {
        waiting.forEach(run -> host.send(run.capture, run.table, Report.Via.LOG, run.rows));
        waiting.clear();
        changes = 0;
        bytes = 0;
        progress = next;
        onProgress.accept(next);
    }

    @Override
    public void close() throws IOException {
        held.close();
    }
}
