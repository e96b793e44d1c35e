package dev.galena.lake.index;

import dev.galena.source.LoggedChange;
import java.util.List;
import java.util.LongSummaryStatistics;

/**
 * A period's groups, and when its rows last changed. It is stored as JSON. A period that has lost all its rows stays in
 * the index, since a cube may still have them.
 *
 * <p>Times are sequence numbers of the index. A change gives all the period's groups its number, so a build came before
 * the change exactly if its groups have lower ones.
 *
 * @param changed the last change to rows that were there
 * @param deleted the last of those that deleted rows
 * @param added the last time that it changed otherwise than by having fewer rows
 */
record IndexedPeriod(List<FileGroup> groups, Event changed, Event deleted, long added) {
    static final IndexedPeriod EMPTY = new IndexedPeriod(List.of(), new Event(0, ""), new Event(0, ""), 0);

    /** A change, and the names of its commits. */
    record Event(long sequence, String commit) {}

    IndexedPeriod with(List<FileGroup> others) {
        return new IndexedPeriod(others, changed, deleted, added);
    }

    /** What has happened since a build that read groups with these sequence numbers. */
    LoggedChange changeSince(String index, LongSummaryStatistics built, String table) {
        LoggedChange.Kind kind = LoggedChange.Kind.KEPT;
        String cause = "";
        if (deleted.sequence() > built.getMin()) {
            kind = added > built.getMax() ? LoggedChange.Kind.DELETED_AND_CHANGED : LoggedChange.Kind.DELETED;
            cause = deleted.commit() + " of " + table + " deleted rows";
        } else if (changed.sequence() > built.getMin()) {
            kind = LoggedChange.Kind.CHANGED;
            cause = changed.commit() + " of " + table + " changed rows";
        }
        return new LoggedChange(index, built.getMax(), kind, cause);
    }
}
