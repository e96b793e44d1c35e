package dev.galena.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.galena.model.yaml.ModelReader;
import dev.galena.source.SourceSnapshot;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ListingCacheTest {
    private static final Duration FRESHNESS = Duration.ofSeconds(60);
    private static final Duration INTERVAL = Duration.ofSeconds(30);

    private final SourceSnapshot first;
    private final ListingCache cache;
    private long now;

    ListingCacheTest(@TempDir Path folder) throws IOException {
        Files.writeString(folder.resolve("galena.yaml"), "tables: {t: {path: t}}");
        try (Workspace workspace = new Workspace(ModelReader.read(folder), Clock.systemUTC())) {
            first = workspace.listings().shared();
        }
        cache = new ListingCache(first, () -> now);
        cache.setInBackground(true);
        cache.finish(cache.due(INTERVAL, 0).orElseThrow());
    }

    private void pass(Duration time) {
        now += time.toNanos();
    }

    @Test
    void usesAnOverdueListingOnlyWhileTheNextMayStillCome() {
        assertThat(cache.due(INTERVAL, 0)).isEmpty();
        pass(INTERVAL);
        ListingCache.Listing hanging = cache.due(INTERVAL, 0).orElseThrow();
        pass(FRESHNESS);
        assertThat(cache.get(FRESHNESS, 0)).isSameAs(first);

        pass(ListingCache.GRACE);
        SourceSnapshot own = cache.get(FRESHNESS, 0);
        assertThat(own).isNotSameAs(first).isNotSameAs(hanging.source());
        cache.finish(hanging);
        assertThat(cache.get(FRESHNESS, 0)).as("the newer one stays").isSameAs(own);

        cache.setInBackground(false);
        pass(FRESHNESS);
        assertThat(cache.get(FRESHNESS, 0)).isNotSameAs(own);
    }

    @Test
    void keepsAnUpdatesListingFromQueriesAndMakesAnotherDue() {
        pass(Duration.ofSeconds(1));
        assertThat(cache.get(Duration.ZERO, 0)).isNotSameAs(first);
        assertThat(cache.get(FRESHNESS, 0)).isSameAs(first);
        assertThat(cache.due(INTERVAL, 0)).isPresent();
    }

    @Test
    void outlastsOnlyTheCommitThatItWasMadeFor() {
        pass(Duration.ofSeconds(1));
        long since = cache.requestListing();
        assertThat(cache.keepForNextCommit(since, 0)).isFalse();
        ListingCache.Listing next = cache.due(INTERVAL, 0).orElseThrow();
        cache.finish(next);
        assertThat(cache.keepForNextCommit(since, 0)).isTrue();

        assertThat(cache.get(FRESHNESS, 1)).isSameAs(next.source());
        assertThat(cache.keepForNextCommit(since, 2)).isFalse();
        assertThat(cache.get(FRESHNESS, 2)).isNotSameAs(next.source());
    }
}
