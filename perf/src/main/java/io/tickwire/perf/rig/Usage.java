package io.tickwire.perf.rig;

import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What a process has used and done so far, or between two samples. */
record Usage(long timeNs, long cpuNs, long allocatedBytes, long messages, long datagrams) {
    /** CPU time is the whole process's, collector and kernel included. */
    static Usage sample(long messages, long datagrams) {
        var threads = ManagementFactory.getPlatformMXBean(com.sun.management.ThreadMXBean.class);
        var system = ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class);
        long nowNs = System.nanoTime();
        long allocatedBytes = LongStream.of(threads.getThreadAllocatedBytes(threads.getAllThreadIds()))
                .filter(bytes -> bytes > 0)
                .sum();
        return new Usage(nowNs, system.getProcessCpuTime(), allocatedBytes, messages, datagrams);
    }

    /** Returns the heap that survives a collection, plus direct buffers. */
    static long retainedBytes() {
        ManagementFactory.getMemoryMXBean().gc();
        long directBytes = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() + directBytes;
    }

    static Usage parse(String text) {
        long[] values = Stream.of(text.split(" ")).mapToLong(Long::parseLong).toArray();
        return new Usage(values[0], values[1], values[2], values[3], values[4]);
    }

    String format() {
        return timeNs + " " + cpuNs + " " + allocatedBytes + " " + messages + " " + datagrams;
    }

    Usage since(Usage start) {
        return new Usage(
                timeNs - start.timeNs,
                cpuNs - start.cpuNs,
                allocatedBytes - start.allocatedBytes,
                messages - start.messages,
                datagrams - start.datagrams);
    }

    double cpuUsPerMessage() {
        return cpuNs / 1e3 / messages;
    }

    double garbagePerMessage() {
        return (double) allocatedBytes / messages;
    }

    double messagesPerSecond() {
        return messages * 1e9 / timeNs;
    }
}
