package dev.galena.cluster;

import dev.galena.storage.RemoteEntry;
import dev.galena.storage.RemoteFile;
import dev.galena.storage.RemoteFileSystem;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Remote files as the Spark JVM's Hadoop sees them. Each call is one request. */
record FileSystemClient(SparkRequest.Sender sender) implements RemoteFileSystem {
    @Override
    public Optional<Listing> list(String uri, List<String> probes) {
        SparkRequest.ListFiles.Answer answer = sender.send(new SparkRequest.ListFiles(uri, probes));
        return Optional.ofNullable(answer.tree())
                .map(tree -> new Listing(RemoteEntry.of(this, tree), answer.existing()));
    }

    @Override
    public Optional<Tree> listRecursively(String uri) {
        return Optional.ofNullable(
                sender.send(new SparkRequest.ListFiles(uri, List.of())).tree());
    }

    @Override
    public List<String> names(String folder) {
        return sender.send(new SparkRequest.ListNames(folder));
    }

    @Override
    public List<String> existing(List<String> uris) {
        return sender.send(new SparkRequest.FindExisting(uris));
    }

    @Override
    public void download(Map<String, RemoteFile> files) {
        sender.send(new SparkRequest.Download(files));
    }

    @Override
    public void downloadFooters(Map<String, RemoteFile.Listed> files) {
        sender.send(new SparkRequest.DownloadFooters(files));
    }

    @Override
    public Map<String, RemoteFile.Listed> upload(Map<String, String> uris) {
        return sender.send(new SparkRequest.Upload(uris));
    }

    @Override
    public void delete(List<String> uris) {
        sender.send(new SparkRequest.Delete(uris));
    }

    @Override
    public String checksum(String uri) {
        return sender.send(new SparkRequest.Checksum(uri));
    }

    @Override
    public String createIfAbsent(String uri, String text) {
        return sender.send(new SparkRequest.CreateIfAbsent(uri, text));
    }
}
