package dev.galena.lake.s3;

import dev.galena.sql.Digests;
import dev.galena.storage.ParquetFooter;
import dev.galena.storage.RemoteFile;
import dev.galena.storage.RemoteFileSystem;
import dev.galena.storage.RemoteTreeBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.CommonPrefix;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Error;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * The files of one bucket, as Hadoop's S3A sees them. A folder exists if any key starts with its name and a slash.
 *
 * @param whileWaiting cancels a call by throwing
 */
record S3FileSystem(Bucket bucket, RequestPool pool, Runnable whileWaiting) implements RemoteFileSystem {
    /** The ending by which older Hadoop file systems mark a folder. */
    private static final String OLD_MARKER = "_$folder$";

    private static final int LONGEST_TEXT = 1 << 16;

    private <T> T call(String uri, String action, Bucket.Work<T> work) {
        return forEach(List.of(uri), only -> bucket.withKey(only, action, work)).get(0);
    }

    private <T, R> List<R> forEach(Collection<T> items, Function<T, R> work) {
        return pool.map(items, work, whileWaiting);
    }

    @Override
    public Optional<Tree> listRecursively(String uri) {
        return call(uri, "list", key -> {
            RemoteTreeBuilder tree = new RemoteTreeBuilder(uri);
            int depth = Bucket.prefix(key).length();
            long keys = bucket.pages(bucket.listing(key))
                    .mapToLong(page -> {
                        page.contents().stream()
                                .filter(object -> !isFolderMarker(object.key()))
                                .forEach(object -> tree.addFile(
                                        "/" + object.key().substring(depth),
                                        object.size(),
                                        Bucket.version(object.size(), object.eTag(), object.lastModified())));
                        return page.contents().size();
                    })
                    .sum();
            if (tree.isEmpty()) {
                head(key)
                        .filter(file -> keys == 0 || file.contentLength() > 0)
                        .ifPresent(file -> tree.addFile("", file.contentLength(), versionOf(file)));
            }
            return tree.isEmpty() && keys == 0 && !key.isEmpty() ? Optional.empty() : Optional.of(tree.build());
        });
    }

    private static boolean isFolderMarker(String key) {
        return key.endsWith("/") || key.endsWith(OLD_MARKER);
    }

    private Optional<HeadObjectResponse> head(String key) {
        try {
            return key.isEmpty()
                    ? Optional.empty()
                    : Optional.of(bucket.client()
                            .headObject(request -> request.bucket(bucket.name()).key(key)));
        } catch (NoSuchKeyException absent) {
            return Optional.empty();
        }
    }

    private static String versionOf(HeadObjectResponse file) {
        return Bucket.version(file.contentLength(), file.eTag(), file.lastModified());
    }

    @Override
    public List<String> names(String folder) {
        return call(
                folder,
                "list",
                key -> bucket.pages(bucket.listing(key).delimiter("/"))
                        .flatMap(S3FileSystem::keysAndPrefixes)
                        .filter(child -> !child.endsWith(OLD_MARKER))
                        .map(child ->
                                child.substring(Bucket.prefix(key).length()).replace("/", ""))
                        .filter(name -> !name.isEmpty())
                        .distinct()
                        .toList());
    }

    private static Stream<String> keysAndPrefixes(ListObjectsV2Response page) {
        return Stream.concat(
                page.contents().stream().map(S3Object::key),
                page.commonPrefixes().stream().map(CommonPrefix::prefix));
    }

    @Override
    public List<String> existing(List<String> uris) {
        return forEach(uris, uri -> Optional.of(uri).filter(this::isVisible)).stream()
                .flatMap(Optional::stream)
                .toList();
    }

    /** A forbidden key counts as missing, since users often have access only to a table's own folder. */
    private boolean isVisible(String uri) {
        return bucket.withKey(uri, "look for", key -> {
            try {
                return bucket.pages(bucket.listing(key).maxKeys(2))
                                .anyMatch(page -> !page.contents().isEmpty())
                        || key.isEmpty()
                        || head(key).isPresent();
            } catch (S3Exception fault) {
                if (S3Errors.isForbidden(fault)) {
                    return false;
                }
                throw fault;
            }
        });
    }

    @Override
    public void download(Map<String, RemoteFile> files) {
        forEach(
                files.entrySet(),
                entry -> read(entry.getValue(), key -> {
                    RemoteFile file = entry.getValue();
                    Path copy = Path.of(entry.getKey());
                    Files.createDirectories(copy.getParent());
                    String version = file instanceof RemoteFile.Stored ? "" : file.version();
                    try (InputStream object = ObjectReader.whole(bucket, key, file.uri(), version)) {
                        Files.copy(object, copy, StandardCopyOption.REPLACE_EXISTING);
                    }
                    if (file instanceof RemoteFile.Stored stored) {
                        stored.verify(copy);
                    }
                    return true;
                }));
    }

    @Override
    public void downloadFooters(Map<String, RemoteFile.Listed> files) {
        forEach(
                files.entrySet(),
                entry -> read(entry.getValue(), key -> {
                    RemoteFile file = entry.getValue();
                    ParquetFooter.copy(
                            file.bytes(),
                            (start, end, target) -> {
                                try (InputStream part =
                                        new ObjectReader(bucket, key, file.uri(), file.version(), start, end)) {
                                    part.transferTo(target);
                                }
                            },
                            Path.of(entry.getKey()));
                    return true;
                }));
    }

    private <T> T read(RemoteFile file, Bucket.Work<T> work) {
        return bucket.withKey(file.uri(), "read", key -> {
            try {
                return work.run(key);
            } catch (NoSuchKeyException absent) {
                throw file instanceof RemoteFile.Stored stored ? stored.missing() : RemoteFile.changed(file.uri());
            }
        });
    }

    @Override
    public Map<String, RemoteFile.Listed> upload(Map<String, String> uris) {
        return forEach(
                        uris.entrySet(),
                        entry -> bucket.withKey(entry.getValue(), "write", key -> {
                            new ObjectWriter(bucket, key, Path.of(entry.getKey())).upload();
                            HeadObjectResponse written =
                                    head(key).orElseThrow(() -> new IOException("it is gone again"));
                            return Map.entry(
                                    entry.getKey(),
                                    new RemoteFile.Listed(
                                            entry.getValue(), written.contentLength(), versionOf(written)));
                        }))
                .stream()
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    @Override
    public void delete(List<String> uris) {
        forEach(
                uris,
                uri -> bucket.withKey(uri, "delete", key -> {
                    if (key.isEmpty()) {
                        throw new IOException("it is a whole bucket");
                    }
                    bucket.pages(bucket.listing(key)).forEach(page -> deleteAll(page.contents()));
                    return bucket.client()
                            .deleteObject(
                                    request -> request.bucket(bucket.name()).key(key));
                }));
    }

    /** A page of a listing has no more keys than one request may delete. */
    private void deleteAll(List<S3Object> objects) {
        if (objects.isEmpty()) {
            return;
        }
        List<ObjectIdentifier> keys = objects.stream()
                .map(object -> ObjectIdentifier.builder().key(object.key()).build())
                .toList();
        List<S3Error> failed = bucket.client()
                .deleteObjects(request -> request.bucket(bucket.name())
                        .delete(all -> all.objects(keys).quiet(true)))
                .errors();
        // The batch itself has succeeded, so nothing has retried these, or will report why they fail.
        failed.forEach(error -> bucket.client()
                .deleteObject(request -> request.bucket(bucket.name()).key(error.key())));
    }

    @Override
    public String checksum(String uri) {
        return call(uri, "read", key -> {
            try {
                return Digests.checksum(ObjectReader.whole(bucket, key, uri, ""));
            } catch (NoSuchKeyException absent) {
                return "";
            }
        });
    }

    @Override
    public String createIfAbsent(String uri, String text) {
        return call(uri, "write", key -> {
            try {
                return readText(uri, key);
            } catch (NoSuchKeyException absent) {
                putIfAbsent(key, text);
                return readText(uri, key);
            }
        });
    }

    private String readText(String uri, String key) throws IOException {
        try (InputStream object = ObjectReader.whole(bucket, key, uri, "")) {
            return new String(object.readNBytes(LONGEST_TEXT), StandardCharsets.UTF_8);
        }
    }

    private void putIfAbsent(String key, String text) {
        try {
            bucket.client()
                    .putObject(
                            request -> request.bucket(bucket.name()).key(key).ifNoneMatch("*"),
                            RequestBody.fromString(text));
        } catch (S3Exception fault) {
            if (S3Errors.codeOf(fault).equals("NotImplemented")) {
                bucket.client()
                        .putObject(request -> request.bucket(bucket.name()).key(key), RequestBody.fromString(text));
            } else if (!Bucket.hasStatus(fault, 409, 412)) {
                // Those two mean that another writer was first.
                throw fault;
            }
        }
    }
}
