package io.tidemark.ingest.heal;

import io.tidemark.common.change.Event;
import io.tidemark.common.codec.Bytes;
import io.tidemark.common.reconcile.Reconciler;
import io.tidemark.ingest.follow.Report;
import io.tidemark.ingest.follow.ScanKind;
import io.tidemark.ingest.scan.Sighting;
import io.tidemark.ingest.table.StartupMode;
import java.util.List;

/** The rows of a shard with a key, as a {@link Reconciler} knows them. */
record KeyedRows(Reconciler known, KnownTable table) implements KnownRows {
    @Override
    public void take(Report.Rows report, KnownShard shard, boolean inSnapshot) throws Exception {
        // After 'startup' = 'latest', an unknown row may be older than the job.
        boolean knowsAll = table.capture().startup() != StartupMode.LATEST;
        for (Sighting row : report.rows()) {
            switch (report.via()) {
                case LOG -> {
                    known.noteBlindly(row.key(), row.gone() ? null : row.digest());
                    row.events().forEach(table::emit);
                }
                case POLL -> {
                    Reconciler.Verdict verdict = note(row);
                    send(row, row.gone() && !knowsAll ? Reconciler.Verdict.NEW : verdict, false);
                }
                case SCAN -> {
                    boolean takesNew =
                            !row.gone() && (knowsAll || shard.kind() == ScanKind.NEW_SHARD);
                    if (!known.hasMet(row.key()) && (takesNew || known.hasRow(row.key()))) {
                        Reconciler.Verdict verdict = note(row);
                        if (verdict != Reconciler.Verdict.SAME
                                && shard.kind() != ScanKind.UPGRADE) {
                            send(row, verdict, inSnapshot);
                            table.countSent(shard);
                        }
                    }
                }
            }
        }
    }

    /** The delete of a known row counts as new. */
    private Reconciler.Verdict note(Sighting row) throws Exception {
        if (row.gone()) {
            return known.noteGone(row.key()) ? Reconciler.Verdict.NEW : Reconciler.Verdict.SAME;
        }
        return known.note(row.key(), row.digest());
    }

    private void send(Sighting row, Reconciler.Verdict verdict, boolean inSnapshot) {
        for (Event event : verdict == Reconciler.Verdict.SAME ? List.<Event>of() : row.events()) {
            table.emit(
                    verdict == Reconciler.Verdict.CHANGED
                            ? table.form().asUpdate(event, row.key())
                            : table.form().asInsert(event, inSnapshot));
        }
    }

    @Override
    public void beginScan() throws Exception {
        known.begin();
    }

    @Override
    public void endScan(boolean lostPartitions) throws Exception {
        known.end();
    }

    @Override
    public boolean sweep(KnownShard shard) throws Exception {
        List<Bytes> unmet = known.sweep().stream().filter(Sighting::isReadable).toList();
        for (Bytes key : shard.deletable(unmet, table.form()::textsOf, table.capture())) {
            table.emit(table.form().deleteOf(key, shard.ref()));
            table.countSent(shard);
        }
        return !known.isSweeping();
    }

    @Override
    public long count() throws Exception {
        return known.rows();
    }

    @Override
    public void clear() throws Exception {
        known.clear();
    }

    @Override
    public void flush() throws Exception {
        known.flush();
    }
}
