package io.tickwire.netty;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultChannelConfig;
import io.netty.channel.MessageSizeEstimator;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.ServerSocketChannelConfig;
import io.netty.channel.socket.SocketChannelConfig;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Netty's common options, a channel's own and those of sockets. The last two are kept until someone asks for them. */
final class TransportConfig extends DefaultChannelConfig implements SocketChannelConfig, ServerSocketChannelConfig {
    /** It goes by the name, since the JDK and each native transport bring their own. */
    private static final Pattern SOCKET_OPTION = Pattern.compile("(.*#)?(SO|TCP|IP)_\\w+");

    private static final Map<ChannelOption<?>, Object> DEFAULTS = Map.of(
            ChannelOption.TCP_NODELAY,
            true,
            ChannelOption.SO_KEEPALIVE,
            true,
            ChannelOption.SO_REUSEADDR,
            true,
            ChannelOption.ALLOW_HALF_CLOSURE,
            false,
            ChannelOption.SO_LINGER,
            -1,
            ChannelOption.SO_SNDBUF,
            256 << 10,
            ChannelOption.SO_RCVBUF,
            256 << 10,
            ChannelOption.IP_TOS,
            0,
            ChannelOption.SO_BACKLOG,
            1024);

    private final List<ChannelOption<?>> own;
    private final Map<ChannelOption<?>, Object> values = new ConcurrentHashMap<>();
    private final Runnable onAutoReadCleared;

    TransportConfig(Channel channel, List<ChannelOption<?>> own, Runnable onAutoReadCleared) {
        super(channel);
        this.own = own;
        this.onAutoReadCleared = onAutoReadCleared;
    }

    /** Returns the unsent bytes at which the stream waits. Unless SO_SNDBUF is set, only the engine bounds them. */
    int sendLimitBytes() {
        return values.get(ChannelOption.SO_SNDBUF) instanceof Integer bytes ? Math.max(1, bytes) : Integer.MAX_VALUE;
    }

    @Override
    public Map<ChannelOption<?>, Object> getOptions() {
        Map<ChannelOption<?>, Object> all = new HashMap<>(super.getOptions());
        all.putAll(DEFAULTS);
        all.putAll(values);
        return all;
    }

    @Override
    @SuppressWarnings("unchecked") // A value is only put under its own option.
    public <T> @Nullable T getOption(ChannelOption<T> option) {
        Object value = values.getOrDefault(option, DEFAULTS.get(option));
        return value == null ? super.getOption(option) : (T) value;
    }

    @Override
    public <T> boolean setOption(ChannelOption<T> option, T value) {
        if (super.setOption(option, value)) { // It has checked the value.
            return true;
        }
        boolean known = own.contains(option)
                || DEFAULTS.containsKey(option)
                || SOCKET_OPTION.matcher(option.name()).matches();
        if (known) {
            values.put(option, value);
        }
        return known;
    }

    private <T> T valueOf(ChannelOption<T> option) {
        return requireNonNull(getOption(option));
    }

    private <T> TransportConfig with(ChannelOption<T> option, T value) {
        values.put(option, value);
        return this;
    }

    @Override
    protected void autoReadCleared() {
        onAutoReadCleared.run();
    }

    @Override
    public boolean isTcpNoDelay() {
        return valueOf(ChannelOption.TCP_NODELAY);
    }

    @Override
    public TransportConfig setTcpNoDelay(boolean value) {
        return with(ChannelOption.TCP_NODELAY, value);
    }

    @Override
    public boolean isKeepAlive() {
        return valueOf(ChannelOption.SO_KEEPALIVE);
    }

    @Override
    public TransportConfig setKeepAlive(boolean value) {
        return with(ChannelOption.SO_KEEPALIVE, value);
    }

    @Override
    public boolean isReuseAddress() {
        return valueOf(ChannelOption.SO_REUSEADDR);
    }

    @Override
    public TransportConfig setReuseAddress(boolean value) {
        return with(ChannelOption.SO_REUSEADDR, value);
    }

    @Override
    public boolean isAllowHalfClosure() {
        return valueOf(ChannelOption.ALLOW_HALF_CLOSURE);
    }

    @Override
    public TransportConfig setAllowHalfClosure(boolean value) {
        return with(ChannelOption.ALLOW_HALF_CLOSURE, value);
    }

    @Override
    public int getSoLinger() {
        return valueOf(ChannelOption.SO_LINGER);
    }

    @Override
    public TransportConfig setSoLinger(int value) {
        return with(ChannelOption.SO_LINGER, value);
    }

    @Override
    public int getSendBufferSize() {
        return valueOf(ChannelOption.SO_SNDBUF);
    }

    @Override
    public TransportConfig setSendBufferSize(int value) {
        return with(ChannelOption.SO_SNDBUF, value);
    }

    @Override
    public int getReceiveBufferSize() {
        return valueOf(ChannelOption.SO_RCVBUF);
    }

    @Override
    public TransportConfig setReceiveBufferSize(int value) {
        return with(ChannelOption.SO_RCVBUF, value);
    }

    @Override
    public int getTrafficClass() {
        return valueOf(ChannelOption.IP_TOS);
    }

    @Override
    public TransportConfig setTrafficClass(int value) {
        return with(ChannelOption.IP_TOS, value);
    }

    @Override
    public int getBacklog() {
        return valueOf(ChannelOption.SO_BACKLOG);
    }

    @Override
    public TransportConfig setBacklog(int value) {
        return with(ChannelOption.SO_BACKLOG, value);
    }

    @Override
    public TransportConfig setPerformancePreferences(int connectionTime, int latency, int bandwidth) {
        return this;
    }

    // The rest only narrows the return type, as the two interfaces demand.

    @Override
    public TransportConfig setConnectTimeoutMillis(int value) {
        super.setConnectTimeoutMillis(value);
        return this;
    }

    @Override
    @Deprecated
    public TransportConfig setMaxMessagesPerRead(int value) {
        super.setMaxMessagesPerRead(value);
        return this;
    }

    @Override
    public TransportConfig setWriteSpinCount(int value) {
        super.setWriteSpinCount(value);
        return this;
    }

    @Override
    public TransportConfig setAllocator(ByteBufAllocator value) {
        super.setAllocator(value);
        return this;
    }

    @Override
    public TransportConfig setRecvByteBufAllocator(RecvByteBufAllocator value) {
        super.setRecvByteBufAllocator(value);
        return this;
    }

    @Override
    public TransportConfig setAutoRead(boolean value) {
        super.setAutoRead(value);
        return this;
    }

    @Override
    public TransportConfig setAutoClose(boolean value) {
        super.setAutoClose(value);
        return this;
    }

    @Override
    public TransportConfig setMessageSizeEstimator(MessageSizeEstimator value) {
        super.setMessageSizeEstimator(value);
        return this;
    }

    @Override
    public TransportConfig setWriteBufferHighWaterMark(int value) {
        super.setWriteBufferHighWaterMark(value);
        return this;
    }

    @Override
    public TransportConfig setWriteBufferLowWaterMark(int value) {
        super.setWriteBufferLowWaterMark(value);
        return this;
    }

    @Override
    public TransportConfig setWriteBufferWaterMark(WriteBufferWaterMark value) {
        super.setWriteBufferWaterMark(value);
        return this;
    }
}
