package io.tickwire.perf.rig;

import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * What a process has used and done so far, or between two samples.
 *
 * @param cpuNs the whole process's, the kernel's work for it included
 * @param backgroundNs the part of that which the compilers and the collector took
 */
record Usage(long timeNs, long cpuNs, long backgroundNs, long allocatedBytes, long messages, long datagrams) {

    static Usage sample(long messages, long datagrams) {
        var threads = ManagementFactory.getPlatformMXBean(com.sun.management.ThreadMXBean.class);
        var system = ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class);
        long nowNs = System.nanoTime();
        long[] ids = threads.getAllThreadIds();
        long cpuNs = system.getProcessCpuTime();
        long backgroundNs = cpuNs - sum(threads.getThreadCpuTime(ids));
        return new Usage(nowNs, cpuNs, backgroundNs, sum(threads.getThreadAllocatedBytes(ids)), messages, datagrams);
    }

    /** A thread that has just ended reports -1. */
    private static long sum(long[] values) {
        return LongStream.of(values).filter(value -> value > 0).sum();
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
        return new Usage(values[0], values[1], values[2], values[3], values[4], values[5]);
    }

    String format() {
        return timeNs + " " + cpuNs + " " + backgroundNs + " " + allocatedBytes + " " + messages + " " + datagrams;
    }

    Usage since(Usage start) {
        return new Usage(
                timeNs - start.timeNs,
                cpuNs - start.cpuNs,
                backgroundNs - start.backgroundNs,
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
