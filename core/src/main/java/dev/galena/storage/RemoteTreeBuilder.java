package dev.galena.storage;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** Collects a {@link RemoteFileSystem.Tree}. A path is what follows the root: empty, or starting with a slash. */
public final class RemoteTreeBuilder {
    private final String root;
    private final List<RemoteFile.Listed> files = new ArrayList<>();
    private final Set<String> hiddenFolders = new TreeSet<>();

    public RemoteTreeBuilder(String root) {
        this.root = root;
    }

    /** Of a file in a hidden folder, only that folder is kept. */
    public void addFile(String path, long bytes, String version) {
        if (!addHiddenFolderOf(path)) {
            files.add(new RemoteFile.Listed(root + path, bytes, version));
        }
    }

    public void addHiddenFolder(String path) {
        addHiddenFolderOf(path + "/");
    }

    private boolean addHiddenFolderOf(String path) {
        for (int start = 1, end = path.indexOf('/', 1); end > 0; start = end + 1, end = path.indexOf('/', start)) {
            if (HiddenNames.isHidden(path.substring(start, end))) {
                hiddenFolders.add(root + path.substring(0, end));
                return true;
            }
        }
        return false;
    }

    public boolean isEmpty() {
        return files.isEmpty() && hiddenFolders.isEmpty();
    }

    public RemoteFileSystem.Tree build() {
        files.sort(Comparator.comparing(RemoteFile::uri));
        return new RemoteFileSystem.Tree(root, files, hiddenFolders);
    }
}
