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

    /** The cause of an error that reports damage which has been recorded. */
    private static final class DamagedFileException extends Exception {
        private static final long serialVersionUID = 1L;
    }

    public ChecksumVerifier(Warehouse warehouse, Catalog catalog) {
        this.warehouse = warehouse;
        this.catalog = catalog;
        warehouse.cluster().ifPresent(clusterAccess -> clusterAccess.cache().onDownloadFailure(this::requireIntactAt));
    }

    /** Whether an error reports damage that has been recorded, so that planning again may avoid the damaged file. */
    public static boolean isDamage(GalenaException fault) {
        return fault.getCause() instanceof DamagedFileException;
    }

    /**
     * The paths by which SQL reads some files. Fails if one is damaged. A remote file is checked later, when it is
     * fetched.
     */
    public List<Path> verifiedPaths(String cube, List<StoredFile> files) {
        if (!warehouse.hasRemoteSegments()) {
            requireNoDamage(cube, findDamage(cube, files));
        }
        return files.stream().map(file -> warehouse.path(cube, file)).toList();
    }

    /**
     * The cause of the damage to each damaged file. It skips local files that have passed, and reads no remote file:
     * for those it reports only recorded damage.
     */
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

    /** Reads the files of some periods, even those that have passed before. Returns whether any is damaged. */
    public boolean verify(CubeState state, PeriodSet periods, Cancellation cancellation) {
        return !verify(state.cube(), state.filesOf(periods).toList(), cancellation)
                .isEmpty();
    }

    /** Reads some files, even those that have passed before. Returns the cause of the damage to each damaged one. */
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
                                warehouse.filesWithWrongSize(state.cube(), state.files()).stream())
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
        // Taken before the read, so that a write during the read does not count as verified.
        String attributes = attributesOf(cube, file);
        Optional<String> damage = warehouse.findDamage(cube, file);
        if (damage.isEmpty() && !attributes.isEmpty()) {
            verified.put(file, attributes);
        } else {
            verified.invalidate(file);
        }
        return damage;
    }

    /** The file's size, time and inode as text; empty for a file that is not on this machine. */
    private String attributesOf(String cube, StoredFile file) {
        try {
            BasicFileAttributes now = Files.readAttributes(warehouse.localPath(cube, file), BasicFileAttributes.class);
            return now.size() + " " + now.lastModifiedTime().toInstant().toEpochMilli() + " " + now.fileKey();
        } catch (IOException absent) {
            return "";
        }
    }

    /**
     * Tests files and records the results. A file that passes is cleared, so restoring it from a backup repairs the
     * cube.
     */
    private Map<StoredFile, String> checkAndRecord(
            String cube, Collection<StoredFile> files, Function<StoredFile, Optional<String>> test) {
        DamageRecord known = catalog.lastSeen().cube(cube).damage();
        Map<StoredFile, String> causes = new LinkedHashMap<>();
        List<DamageRecord> found = new ArrayList<>();
        List<DamageRecord> intact = new ArrayList<>();
        for (StoredFile file : files) {
            test.apply(file)
                    .ifPresentOrElse(
                            cause -> {
                                causes.put(file, cause);
                                found.add(DamageRecord.inFile(file, cause));
                            },
                            () -> known.of(file).ifPresent(cause -> intact.add(DamageRecord.inFile(file, cause))));
        }
        if (!found.isEmpty() || !intact.isEmpty()) {
            catalog.recordDamage(cube, DamageRecord.union(found), DamageRecord.union(intact));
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
