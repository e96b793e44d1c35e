package dev.galena.catalog;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.galena.engine.Cancellation;
import dev.galena.model.time.PeriodSet;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Checks stored files against their checksums before they are read, and records in the catalog what it finds. A file
 * that has passed is not read again until its size, time or inode changes. Thread-safe.
 */
public final class ChecksumVerifier {
    private static final int MAX_CACHED_FILES = 200_000;

    private final Warehouse warehouse;
    private final Catalog catalog;
    private final Cache<StoredFile, String> verified = Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumSize(MAX_CACHED_FILES)
            .build();

    /** The cause of a fault that tells of recorded damage. */
    private static final class DamagedFileException extends Exception {
        private static final long serialVersionUID = 1L;
    }

    public ChecksumVerifier(Warehouse warehouse, Catalog catalog) {
        this.warehouse = warehouse;
        this.catalog = catalog;
        warehouse.remote().ifPresent(clusterAccess -> clusterAccess.mirror().whenFetchFails(this::requireIntactAt));
    }

    /** Whether a fault tells of damage that has been recorded, so that a new plan may avoid it. */
    public static boolean isDamage(GalenaException fault) {
        return fault.getCause() instanceof DamagedFileException;
    }

    /** Where SQL finds some files. Fails if one is damaged. A remote one is checked later, when it is fetched. */
    public List<Path> paths(String cube, List<StoredFile> files) {
        if (!warehouse.hasRemoteSegments()) {
            requireNoDamage(cube, findDamage(cube, files));
        }
        return files.stream().map(file -> warehouse.path(cube, file)).toList();
    }

    /** What is wrong with each damaged one of some files. Of remote files it tells only what has been recorded. */
    public Map<StoredFile, String> findDamage(String cube, Collection<StoredFile> files) {
        if (warehouse.hasRemoteSegments()) {
            DamageRecord known = catalog.lastSeen().cube(cube).damage();
            Map<StoredFile, String> causes = new LinkedHashMap<>();
            files.forEach(file -> known.of(file).ifPresent(cause -> causes.put(file, cause)));
            return causes;
        }
        DamageRecord known = catalog.lastSeen().cube(cube).damage();
        return checkAndRecord(
                cube,
                files,
                file -> known.of(file).isEmpty() && attributesOf(cube, file).equals(verified.getIfPresent(file))
                        ? Optional.empty()
                        : readAndCompare(cube, file));
    }

    /** Reads the files behind some periods now, whatever is known of them. Tells whether any is damaged. */
    public boolean verify(CubeState state, PeriodSet periods, Cancellation cancellation) {
        return !verify(state.cube(), state.filesOf(periods).toList(), cancellation)
                .isEmpty();
    }

    /** Reads some files now, whatever is known of them. Gives what is wrong with each damaged one. */
    public Map<StoredFile, String> verify(String cube, Collection<StoredFile> files, Cancellation cancellation) {
        return checkAndRecord(cube, files, file -> {
            cancellation.check();
            return readAndCompare(cube, file);
        });
    }

    /** Reads some files now, and fails if one is damaged. */
    public void requireIntact(String cube, Collection<StoredFile> files, Cancellation cancellation) {
        requireNoDamage(cube, verify(cube, files, cancellation));
    }

    /** Reads the files that are recorded as damaged, which may have been restored, and those of the wrong size. */
    public void verifySuspects(CubeState state, Cancellation cancellation) {
        verify(
                state.cube(),
                Stream.concat(
                                state.files()
                                        .filter(file -> state.damage().of(file).isPresent()),
                                warehouse.withWrongSize(state.cube(), state.files()).stream())
                        .distinct()
                        .toList(),
                cancellation);
    }

    private void requireIntactAt(Set<String> uris, Cancellation cancellation) {
        catalog.contents()
                .cubes()
                .forEach((cube, state) -> requireIntact(
                        cube,
                        state.files()
                                .filter(file -> uris.contains(warehouse.location(cube, file)))
                                .toList(),
                        cancellation));
    }

    private Optional<String> readAndCompare(String cube, StoredFile file) {
        // Taken first, so that a write during the read cannot pass for checked.
        String stamp = attributesOf(cube, file);
        Optional<String> damage = warehouse.damage(cube, file);
        if (damage.isEmpty() && !stamp.isEmpty()) {
            verified.put(file, stamp);
        } else {
            verified.invalidate(file);
        }
        return damage;
    }

    /** Empty for a file that is not on this machine. */
    private String attributesOf(String cube, StoredFile file) {
        try {
            BasicFileAttributes now = Files.readAttributes(warehouse.place(cube, file), BasicFileAttributes.class);
            return now.size() + " " + now.lastModifiedTime().toInstant().toEpochMilli() + " " + now.fileKey();
        } catch (IOException absent) {
            return "";
        }
    }

    /** A file that passes loses its record, which is how a restored file heals. */
    private Map<StoredFile, String> checkAndRecord(
            String cube, Collection<StoredFile> files, Function<StoredFile, Optional<String>> test) {
        DamageRecord known = catalog.lastSeen().cube(cube).damage();
        Map<StoredFile, String> causes = new LinkedHashMap<>();
        List<DamageRecord> found = new ArrayList<>();
        List<DamageRecord> mended = new ArrayList<>();
        for (StoredFile file : files) {
            test.apply(file)
                    .ifPresentOrElse(
                            cause -> {
                                causes.put(file, cause);
                                found.add(DamageRecord.inFile(file, cause));
                            },
                            () -> known.of(file).ifPresent(cause -> mended.add(DamageRecord.inFile(file, cause))));
        }
        if (!found.isEmpty() || !mended.isEmpty()) {
            catalog.recordDamage(cube, DamageRecord.union(found), DamageRecord.union(mended));
        }
        return causes;
    }

    private static void requireNoDamage(String cube, Map<StoredFile, String> causes) {
        if (!causes.isEmpty()) {
            throw new GalenaException(
                    ErrorCode.STORAGE,
                    "The cube " + cube + " is damaged: " + describe(causes.values())
                            + ". `galena sync` rebuilds what still has its source. Restore any other file from a backup; `galena audit "
                            + cube + "` lists them.",
                    new DamagedFileException());
        }
    }

    /** The first of some causes, and how many more there are. */
    public static String describe(Collection<String> causes) {
        return causes.iterator().next()
                + (causes.size() > 1 ? ", and " + (causes.size() - 1) + " more are damaged" : "");
    }
}
