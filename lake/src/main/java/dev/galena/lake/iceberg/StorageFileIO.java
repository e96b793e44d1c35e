package dev.galena.lake.iceberg;

import dev.galena.lake.log.ChannelInput;
import dev.galena.lake.log.TableStorage;
import java.io.IOException;
import java.util.Map;
import java.util.OptionalLong;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SeekableInputStream;

/** Lets Iceberg read metadata through Galena's file systems. It writes nothing, and is never serialized. */
record StorageFileIO(TableStorage storage) implements FileIO {
    @Override
    public InputFile newInputFile(String location) {
        return new StorageFile(storage, location, OptionalLong.empty());
    }

    @Override
    public InputFile newInputFile(String location, long length) {
        return new StorageFile(storage, location, OptionalLong.of(length));
    }

    @Override
    public OutputFile newOutputFile(String location) {
        throw new UnsupportedOperationException("Galena only reads Iceberg tables");
    }

    @Override
    public void deleteFile(String location) {
        throw new UnsupportedOperationException("Galena only reads Iceberg tables");
    }

    @Override
    public Map<String, String> properties() {
        return Map.of();
    }

    private record StorageFile(TableStorage storage, String location, OptionalLong length) implements InputFile {
        @Override
        public long getLength() {
            return length.orElseGet(() -> storage.bytes(location));
        }

        @Override
        public boolean exists() {
            return storage.find(location).isPresent();
        }

        @Override
        public SeekableInputStream newStream() {
            ChannelInput input = new ChannelInput(storage.open(location));
            return new SeekableInputStream() {
                @Override
                public long getPos() {
                    return input.position();
                }

                @Override
                public void seek(long position) throws IOException {
                    input.seek(position);
                }

                @Override
                public int read() throws IOException {
                    return input.read();
                }

                @Override
                public int read(byte[] target, int offset, int count) throws IOException {
                    return input.read(target, offset, count);
                }

                @Override
                public void close() throws IOException {
                    input.close();
                }
            };
        }
    }
}
