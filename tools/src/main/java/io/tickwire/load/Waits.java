package io.tickwire.load;

import io.tickwire.load.report.Series;
import io.tickwire.load.report.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;

/** How long clients waited to get into play, and to get on to another server. */
final class Waits {
    /** From the dial to the open. */
    final Histogram connect = new Histogram(3);

    /** From the dial until the bot was ready. */
    final Histogram ready = new Histogram(3);

    /** From a redirect to the new open. */
    final Histogram redirect = new Histogram(3);

    /** The longest time without a message from either server, up to the new server's first. */
    final Histogram gap = new Histogram(3);

    void add(Waits other) {
        connect.add(other.connect);
        ready.add(other.ready);
        redirect.add(other.redirect);
        gap.add(other.gap);
    }

    Table table() {
        Table table = Table.of("Joining", "time, ms", "count", "p50", "p90", "p99", "max");
        List<String> names = List.of("to connect", "to be ready", "to be redirected", "gap at a redirect");
        List<Histogram> waits = List.of(connect, ready, redirect, gap);
        for (int i = 0; i < waits.size(); i++) {
            Histogram wait = waits.get(i);
            if (wait.getTotalCount() > 0) {
                table.row(
                        names.get(i),
                        wait.getTotalCount(),
                        Series.showMillisAt(wait, 50),
                        Series.showMillisAt(wait, 90),
                        Series.showMillisAt(wait, 99),
                        Series.showMillisAt(wait, 100));
            }
        }
        return table;
    }

    Map<String, Histogram> byJsonKey() {
        Map<String, Histogram> waits = new LinkedHashMap<>();
        waits.put("connectMicros", connect);
        waits.put("readyMicros", ready);
        waits.put("redirectMicros", redirect);
        waits.put("redirectGapMicros", gap);
        return waits;
    }
}
