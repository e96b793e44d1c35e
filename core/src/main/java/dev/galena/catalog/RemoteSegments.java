package dev.galena.catalog;

import dev.galena.cluster.ClusterAccess;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.LocalFiles;
import dev.galena.storage.RemoteFile;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Segment files on HDFS or S3, laid out as in the warehouse. */
final class RemoteSegments {
    /** Made in the warehouse before its first remote segment. */
    static final String ID_FILE = "id";

    private final ClusterAccess clusterAccess;
    private final String root;
    private final Path warehouse;

    RemoteSegments(ClusterAccess clusterAccess, String root, Path warehouse) {
        this.clusterAccess = clusterAccess;
        this.root = root;
        this.warehouse = warehouse;
    }

    /** The URI that stands for a path in the warehouse. */
    String uri(Path local) {
        return root + "/" + warehouse.relativize(local).toString().replace(File.separatorChar, '/');
    }

    Path copyOf(Path local, StoredFile file) {
        return clusterAccess.mirror().path(new RemoteFile.Stored(uri(local), file.bytes(), file.checksum()));
    }

    String checksum(Path local) {
        String uri = uri(local);
        return clusterAccess.ask(backend -> backend.storage().checksum(uri));
    }

    List<String> names(Path local) {
        String uri = uri(local);
        return clusterAccess.ask(backend -> backend.storage().names(uri));
    }

    /** The size of each file below a folder, by URI. */
    Map<String, Long> sizes(Path local) {
        String uri = uri(local);
        List<RemoteFile.Listed> files =
                clusterAccess.ask(backend -> backend.storage().names(uri).isEmpty()
                        ? List.of()
                        : backend.storage().list(uri));
        return files.stream().collect(Collectors.toMap(RemoteFile::uri, RemoteFile::bytes));
    }

    void delete(List<Path> folders) {
        List<String> uris = folders.stream().map(this::uri).toList();
        if (!uris.isEmpty()) {
            clusterAccess.order(backend -> backend.storage().delete(uris));
            clusterAccess.mirror().forget(uris);
        }
    }

    /** Clean-up deletes what its catalog does not know, so two warehouses, even copies of one, must never share the folder. */
    void requireOwnership() {
        String marker = root + "/owner";
        String own = id() + " " + warehouse;
        String owner = clusterAccess.ask(backend -> backend.storage().claim(marker, own));
        if (!owner.equals(own)) {
            throw new GalenaException(
                    ErrorCode.STORAGE,
                    root + " holds the segments of another warehouse, which was at " + owner.replaceFirst("^\\S+ ", "")
                            + ". Give this project a folder of its own. If that warehouse has been moved here, or is gone for good, delete "
                            + marker + ".");
        }
    }

    private String id() {
        Path file = warehouse.resolve(ID_FILE);
        try {
            if (!Files.exists(file) || Files.size(file) == 0) {
                Warehouse.sync(Files.writeString(file, Warehouse.newId()));
            }
            return Files.readString(file);
        } catch (IOException fault) {
            throw LocalFiles.failure("write", file, fault);
        }
    }
}
