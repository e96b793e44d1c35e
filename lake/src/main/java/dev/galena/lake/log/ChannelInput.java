package dev.galena.lake.log;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;

/** Reads a file's channel as a buffered stream that can seek. Each format's library wraps it in its own stream type. */
public final class ChannelInput implements Closeable {
    private final FileChannel channel;
    private InputStream input;
    private long position;

    public ChannelInput(FileChannel channel) {
        this.channel = channel;
        input = new BufferedInputStream(Channels.newInputStream(channel));
    }

    public long position() {
        return position;
    }

    public void seek(long target) throws IOException {
        input = new BufferedInputStream(Channels.newInputStream(channel.position(target)));
        position = target;
    }

    public int read() throws IOException {
        int value = input.read();
        position += value < 0 ? 0 : 1;
        return value;
    }

    public int read(byte[] target, int offset, int length) throws IOException {
        int count = input.read(target, offset, length);
        position += Math.max(0, count);
        return count;
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
