package dev.galena.source;

import dev.galena.sql.GalenaException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Rows that are made of other rows, as a union's are. Questions about files are answered by the parts. */
public abstract class CompositeRows implements TableRows {
    private final List<TableRows> parts;

    private final List<Set<String>> locationsByPart;

    protected CompositeRows(List<TableRows> parts) {
        this.parts = parts;

        locationsByPart = parts.stream()
                .map(part ->
                        part.plainFiles().stream().map(SourceFile::location).collect(Collectors.toSet()))
                .toList();
    }

    @Override
    public final List<SourceFile> files() {
        return parts.stream().flatMap(part -> part.files().stream()).distinct().toList();
    }

    @Override
    public final List<SourceFile> plainFiles() {
        return parts.stream()
                .flatMap(part -> part.plainFiles().stream())
                .distinct()
                .toList();
    }

    @Override
    public final List<LogPosition> logPositions() {
        return parts.stream()
                .flatMap(part -> part.logPositions().stream())
                .distinct()
                .toList();
    }

    @Override
    public final boolean isEmpty() {
        return parts.stream().allMatch(TableRows::isEmpty);
    }

    @Override
    public final List<GalenaException> unreadable() {
        return parts.stream().flatMap(part -> part.unreadable().stream()).toList();
    }

    @Override
    public final boolean haveChanged(Collection<SourceFile> read) {
        return IntStream.range(0, parts.size())
                .anyMatch(index -> parts.get(index)
                        .haveChanged(read.stream()
                                .filter(file -> locationsByPart.get(index).contains(file.location()))
                                .toList()));
    }

    @Override
    public final Optional<GalenaException> findCause(GalenaException fault, List<SourceFile> read) {
        for (TableRows part : parts) {
            Optional<GalenaException> cause = part.findCause(fault, read);
            if (cause.isPresent()) {
                return cause;
            }
        }
        return Optional.empty();
    }

    @Override
    public final Set<String> skippedLocations(int revision) {
        return parts.stream()
                .flatMap(part -> part.skippedLocations(revision).stream())
                .collect(Collectors.toSet());
    }

    @Override
    public final Set<String> skippedContents(int revision) {
        return parts.stream()
                .flatMap(part -> part.skippedContents(revision).stream())
                .collect(Collectors.toSet());
    }
}
