package io.tickwire.internal.transfer.common;

import io.tickwire.codec.multipart.ManifestFlyweight;
import io.tickwire.codec.multipart.MultipartFlyweight;

/**
 * How the wanted bytes of a file are cut into parts, each a transfer of its own. Both ends work it out from the
 * manifest and its answer, so a part's id says where its bytes belong.
 */
public record PartPlan(int fileId, long start, long size, int partBytes) {
    /** The most parts that are unfinished at once. */
    public static final int OVERLAP = MultipartFlyweight.PART_TYPES;

    /** Returns the plan for all of a manifest's file. */
    public static PartPlan of(ManifestFlyweight manifest) {
        return new PartPlan(manifest.id(), 0, manifest.size(), manifest.partBytes() - (follows(manifest) ? 1 : 0));
    }

    /** Tells whether the sender still runs earlier files, which it says by adding 1 to an even part size. */
    public static boolean follows(ManifestFlyweight manifest) {
        return manifest.partBytes() > 1 && manifest.partBytes() % 2 == 1;
    }

    public PartPlan from(long position) {
        return new PartPlan(fileId, position, size, partBytes);
    }

    public boolean hasPart(int id) {
        return index(id) >= 0 && index(id) < count();
    }

    public int count() {
        return (int) ((size - start + partBytes - 1) / partBytes);
    }

    public int id(int index) {
        return fileId + 1 + index;
    }

    /** Returns the index of the part with an id, which is out of range if the part is not this file's. */
    public int index(int id) {
        return id - fileId - 1;
    }

    public static int type(int index) {
        return MultipartFlyweight.FIRST_PART_TYPE + index % OVERLAP;
    }

    public long position(int index) {
        return Math.min(size, start + (long) index * partBytes);
    }

    public int length(int index) {
        return (int) (position(index + 1) - position(index));
    }
}
