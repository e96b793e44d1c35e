package dev.galena.lake.delta;

import dev.galena.lake.log.ChannelInput;
import dev.galena.lake.log.TableStorage;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.storage.FileAttributes;
import io.delta.kernel.defaults.engine.fileio.FileIO;
import io.delta.kernel.defaults.engine.fileio.InputFile;
import io.delta.kernel.defaults.engine.fileio.OutputFile;
import io.delta.kernel.defaults.engine.fileio.SeekableInputStream;
import io.delta.kernel.internal.util.Utils;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Optional;

/** Lets Delta Kernel read a log through Galena's file systems. It writes nothing. */
record StorageFileIO(TableStorage storage) implements FileIO {
    /** The files in a path's folder, from its name on. */
    @Override
    public CloseableIterator<FileStatus> listFrom(String path) {
        int slash = path.lastIndexOf('/');
        return Utils.toCloseableIterator(
                storage.list(path.substring(0, slash)).tailMap(path.substring(slash + 1)).entrySet().stream()
                        .map(file -> FileStatus.of(
                                path.substring(0, slash + 1) + file.getKey(),
                                file.getValue().bytes(),
                                file.getValue().changed().toEpochMilli()))
                        .iterator());
    }

    @Override
    public FileStatus getFileStatus(String path) throws IOException {
        FileAttributes file = storage.find(path).orElseThrow(() -> new FileNotFoundException(path));
        return FileStatus.of(path, file.bytes(), file.changed().toEpochMilli());
    }

    @Override
    public String resolvePath(String path) {
        return path;
    }

    @Override
    public InputFile newInputFile(String path, long bytes) {
        return new StorageFile(storage, path, bytes);
    }

    @Override
    public Optional<String> getConf(String key) {
        return Optional.empty();
    }

    @Override
    public boolean mkdirs(String path) {
        throw readOnly();
    }

    @Override
    public OutputFile newOutputFile(String path) {
        throw readOnly();
    }

    @Override
    public boolean delete(String path) {
        throw readOnly();
    }

    @Override
    public void copyFileAtomically(String source, String target, boolean overwrite) {
        throw readOnly();
    }

    private static UnsupportedOperationException readOnly() {
        return new UnsupportedOperationException("Galena only reads Delta tables");
    }

    private record StorageFile(TableStorage storage, String path, long bytes) implements InputFile {
        @Override
        public long length() {
            return bytes > 0 ? bytes : storage.bytes(path);
        }

        /** Kernel tries some files that need not exist, and expects Java's exception for those. */
        @Override
        public SeekableInputStream newStream() throws IOException {
            try {
                return new Input(new ChannelInput(storage.open(path)));
            } catch (GalenaException fault) {
                if (fault.code() == ErrorCode.SOURCE_CHANGING) {
                    throw (FileNotFoundException) new FileNotFoundException(path).initCause(fault);
                }
                throw fault;
            }
        }
    }

    private static final class Input extends SeekableInputStream {
        private final ChannelInput input;

        Input(ChannelInput input) {
            this.input = input;
        }

        @Override
        public long getPos() {
            return input.position();
        }

        @Override
        public void seek(long position) throws IOException {
            input.seek(position);
        }

        @Override
        public void readFully(byte[] target, int offset, int length) throws IOException {
            if (readNBytes(target, offset, length) < length) {
                throw new EOFException();
            }
        }

        @Override
        public int read() throws IOException {
            return input.read();
        }

        @Override
        public int read(byte[] target, int offset, int length) throws IOException {
            return input.read(target, offset, length);
        }

        @Override
        public void close() throws IOException {
            input.close();
        }
    }
}
