package dev.galena.lake.index;

import dev.galena.source.LoggedChange;
import dev.galena.source.PeriodStatistics;
import java.util.ArrayList;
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
 * @param deletions those that deleted rows and have not been undone, oldest first
 * @param added the last time that it changed otherwise than by having fewer rows
 */
record IndexedPeriod(List<FileGroup> groups, Event changed, List<Deletion> deletions, long added) {
    static final IndexedPeriod EMPTY = new IndexedPeriod(List.of(), new Event(0, ""), List.of(), 0);

    private static final int MAX_DELETIONS = 4;

    /** A change, and the names of its commits. */
    record Event(long sequence, String commit) {}

    /** One or more changes that deleted rows: the last of them, and the period's digest before the first. */
    record Deletion(Event event, long digestBefore) {}

    IndexedPeriod with(List<FileGroup> others) {
        return new IndexedPeriod(others, changed, deletions, added);
    }

    long digest() {
        return groups.stream()
                .flatMap(group -> group.counts().stream())
                .mapToLong(PeriodStatistics.Group::digest)
                .sum();
    }

    /** Its deletions, followed by one of its present rows. The oldest two become one if there are too many. */
    List<Deletion> deletionsWith(Event event) {
        List<Deletion> all = new ArrayList<>(deletions);
        all.add(new Deletion(event, digest()));
        if (all.size() > MAX_DELETIONS) {
            Deletion oldest = all.remove(0);
            all.set(0, new Deletion(all.get(0).event(), oldest.digestBefore()));
        }
        return all;
    }

    /** Forgets the deletions since it last had this digest, as a rollback has undone them. */
    IndexedPeriod restoredTo(long digest) {
        return new IndexedPeriod(
                groups,
                changed,
                deletions.stream()
                        .takeWhile(deletion -> deletion.digestBefore() != digest)
                        .toList(),
                added);
    }

    /** What has happened since a build that read groups with these sequence numbers. */
    LoggedChange changeSince(String index, LongSummaryStatistics built, String table) {
        LoggedChange.Kind kind = LoggedChange.Kind.KEPT;
        String cause = "";
        Event deleted = deletions.isEmpty()
                ? EMPTY.changed
                : deletions.get(deletions.size() - 1).event();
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
