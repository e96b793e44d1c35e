package dev.galena.snapshot;

import dev.galena.source.SourceSnapshot;
import java.time.Duration;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * Decides which listing of the source a snapshot gets: the shared one, or a new one that lists each table when it is
 * asked for. A {@link BackgroundLister} replaces the shared one with listings that are finished. Thread-safe.
 */
final class ListingCache {
    /** How much older than asked the shared listing may be while the next is made in the background. */
    static final Duration GRACE = Duration.ofMinutes(5);

    private final LongSupplier nanoTime;
    private volatile Listing shared;
    private volatile boolean inBackground;
    /** When a listing was last begun for a snapshot. */
    private volatile long lastBegun;
    /** A listing that began before this time is to be replaced in the background. */
    private long wantedSince;

    /**
     * One listing.
     *
     * @param version the newest version of the catalog that it may be used with. With a newer one, it could make the new
     *     segments look stale, or sealed files look lost.
     * @param finished whether every table has been tried
     */
    record Listing(SourceSnapshot source, long begunAt, long version, boolean finished) {}

    ListingCache(SourceSnapshot first, LongSupplier nanoTime) {
        this.nanoTime = nanoTime;
        lastBegun = nanoTime.getAsLong();
        wantedSince = lastBegun;
        shared = new Listing(first, lastBegun, 0, false);
    }

    /** The shared listing, if it may be used. */
    Optional<SourceSnapshot> reusable(Duration age, long version) {
        Listing listing = shared;
        long overdue = nanoTime.getAsLong() - listing.begunAt() - age.toNanos();
        return !age.isZero() && version <= listing.version() && overdue < (inBackground ? GRACE.toNanos() : 0)
                ? Optional.of(listing.source())
                : Optional.empty();
    }

    synchronized SourceSnapshot get(Duration age, long version) {
        return reusable(age, version).orElseGet(() -> {
            Listing listing = begin(version);
            lastBegun = listing.begunAt();
            if (inBackground && age.isZero()) {
                // Queries would have to wait for this one. They get another, since the source may have changed.
                wantedSince = lastBegun;
            } else {
                shared = listing;
            }
            return listing.source();
        });
    }

    /** The shared listing, however old. */
    SourceSnapshot shared() {
        return shared.source();
    }

    /** Makes every later snapshot list the source again. */
    synchronized void invalidate() {
        shared = begin(shared.version());
    }

    private Listing begin(long version) {
        return new Listing(shared.source().relisted(), nanoTime.getAsLong(), version, false);
    }

    /** Equal values mean that no snapshot has got a new listing in between. */
    long lastBegun() {
        return lastBegun;
    }

    void setInBackground(boolean value) {
        inBackground = value;
    }

    boolean isInBackground() {
        return inBackground;
    }

    /** The listing to finish next, if one is due. */
    synchronized Optional<Listing> due(Duration interval, long version) {
        if (version > shared.version()
                || shared.begunAt() - wantedSince < 0
                || nanoTime.getAsLong() - shared.begunAt() >= interval.toNanos()) {
            return Optional.of(begin(version));
        }
        return Optional.of(shared).filter(listing -> !listing.finished());
    }

    /** Shares a listing that {@link #due} gave, unless a newer one is shared by now. */
    synchronized void finish(Listing listing) {
        if (listing.begunAt() - shared.begunAt() >= 0) {
            shared = new Listing(
                    listing.source(), listing.begunAt(), Math.max(listing.version(), shared.version()), true);
        }
    }

    /** Makes a new listing due, and returns the time from which one counts as new. */
    synchronized long requestListing() {
        wantedSince = nanoTime.getAsLong();
        return wantedSince;
    }

    /**
     * Lets the shared listing outlast the next commit, if it is finished, began no earlier than given and is usable
     * with the catalog's present version. Returns whether it did.
     */
    synchronized boolean keepForNextCommit(long since, long version) {
        if (!shared.finished() || shared.begunAt() - since < 0 || shared.version() < version) {
            return false;
        }
        shared = new Listing(shared.source(), shared.begunAt(), version + 1, true);
        return true;
    }
}
