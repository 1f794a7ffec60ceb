package io.tickwire.arena;

import static java.time.Duration.ofSeconds;

import io.tickwire.Channel;
import io.tickwire.Protocol;
import java.time.Duration;
import java.util.random.RandomGenerator;

/** What both ends of the game agree on: players walk about a walled map, and the server alone says where they are. */
public final class Arena {
    /**
     * A sequence number (i32) and the last eight moves, a byte each with the newest lowest (i64). Each input repeats
     * the moves before it, so only the latest matters and a lost one needs no resend.
     */
    public static final Channel INPUT = Channel.latest("input");

    /** See {@link Snapshots}. An old snapshot is worthless, so none is ever resent. */
    public static final Channel SNAPSHOT = Channel.latest("snapshot").withPriority(6);

    /** A line of UTF-8, or one of the {@link Calls}. */
    public static final Channel CHAT = Channel.reliable("chat");

    /** The call that asks to go to the next zone. */
    static final String TRAVEL = "travel";

    public static final Protocol PROTOCOL = Protocol.of("arena/1", INPUT, SNAPSHOT, CHAT);

    /** The code of a kick for a message that breaks this protocol. */
    static final int KICK_BAD_MESSAGE = 1;

    public static final Duration TICK = ofSeconds(1).dividedBy(60);

    /** The most players in one match. */
    public static final int MAX_PLAYERS = 64;

    public static final int INPUT_BYTES = Integer.BYTES + Long.BYTES;
    static final int MOVES_PER_INPUT = Long.BYTES;
    static final int MAX_CHAT_BYTES = 200;

    /** The map is a square of cells, a byte each, and goes to each player as a transfer of this type. */
    public static final int MAP_TRANSFER = 0;

    static final int MAP_WIDTH = 512;
    public static final int MAP_BYTES = MAP_WIDTH * MAP_WIDTH;
    static final int SPAWN_CELL = MAP_BYTES / 2 + MAP_WIDTH / 2;
    public static final int DIRECTIONS = 4;

    private static final byte WALL = 1;
    private static final int[] STEPS = {-MAP_WIDTH, 1, MAP_WIDTH, -1};

    private Arena() {}

    /** Returns a map on which a tenth of the cells are walls. */
    public static byte[] randomMap(RandomGenerator random) {
        byte[] map = new byte[MAP_BYTES];
        random.ints(MAP_BYTES / 10, 0, MAP_BYTES).forEach(cell -> map[cell] = WALL);
        return map;
    }

    /** Returns the cell that a move leads to. A wall stops it, and the edges wrap around. */
    static int walk(byte[] map, int cell, int direction) {
        int next = Math.floorMod(cell + STEPS[Math.floorMod(direction, DIRECTIONS)], MAP_BYTES);
        return map[next] == WALL ? cell : next;
    }
}
