package dev.galena.source.file;

import dev.galena.sql.GalenaException;
import dev.galena.storage.LocalFiles;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds table formats around paths on this machine. It looks at each folder once, so it serves one listing. */
public final class LocalFormats {
    private final Set<Path> plain = new HashSet<>();
    private final Set<Path> listed = new HashSet<>();

    /** Fails, in the name of a reader, if an existing path is a table format or lies inside one. */
    public void requirePlain(String reader, Path path) {
        Optional<GalenaException> refusal =
                refusal(reader, LocalFiles.realPath(path)).or(() -> around(reader, path));
        if (refusal.isPresent()) {
            throw refusal.get();
        }
    }

    /** The refusal for a path, if a table format holds what it leads to, or a link on the way there. */
    Optional<GalenaException> around(String reader, Path path) {
        Optional<GalenaException> refusal = above(reader, LocalFiles.realPath(path));
        Path step = path.toAbsolutePath();
        for (Path folder = step.getParent(); folder != null && refusal.isEmpty(); folder = folder.getParent()) {
            if (Files.isSymbolicLink(step)) {
                refusal = above(reader, LocalFiles.realPath(folder).resolve(String.valueOf(step.getFileName())));
            }
            step = folder;
        }
        return refusal;
    }

    /** Only a file's own folder is listed, since Hive leaves older files beside its ACID folders. Others are probed. */
    private Optional<GalenaException> above(String reader, Path place) {
        boolean file = Files.isRegularFile(place);
        Path child = place;
        for (Path folder = place.getParent(); folder != null; folder = folder.getParent()) {
            List<String> names = new ArrayList<>(List.of(String.valueOf(child.getFileName())));
            boolean listing = file && child.equals(place) && !listed.contains(folder);
            if (listing) {
                names.addAll(names(folder));
            }
            if (!plain.contains(folder)) {
                names.addAll(markers(folder));
            }
            Optional<GalenaException> refusal = refusal(reader, folder, names, folder.toString());
            if (refusal.isPresent()) {
                return refusal;
            }
            plain.add(folder);
            if (listing) {
                listed.add(folder);
            }
            child = folder;
        }
        return Optional.empty();
    }

    private static Optional<GalenaException> refusal(String reader, Path folder) {
        return refusal(reader, folder, names(folder), folder.toString());
    }

    /** The refusal for a folder with these names in it, if it is a table format. */
    static Optional<GalenaException> refusal(String reader, Path folder, List<String> names, String shown) {
        return TableFormat.of(names, name -> names(folder.resolve(name))).map(format -> format.refusal(reader, shown));
    }

    private static List<String> markers(Path folder) {
        return TableFormat.MARKERS.stream()
                .filter(marker -> new File(folder.toFile(), marker).exists())
                .toList();
    }

    /** None for a file, or for a folder that may not be listed. */
    private static List<String> names(Path folder) {
        String[] names = folder.toFile().list();
        return names == null ? List.of() : List.of(names);
    }
}
