package io.tickwire.tools.load;

import com.google.gson.GsonBuilder;
import io.tickwire.tools.report.Series;
import io.tickwire.tools.report.Table;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** The result of a run: its verdict, and its figures as tables and as JSON. */
public final class Outcome {
    private static final int JSON_FORMAT = 1;

    private final Plan plan;
    private final Clients clients;
    private final List<FlowRun> flows;
    private final List<Series> series;
    private final Traffic traffic;
    private final boolean stopped;
    private final Tally total = new Tally();
    private final Histogram latency = new Histogram(3);

    Outcome(Plan plan, Clients clients, List<FlowRun> flows, List<Series> series, Traffic traffic, boolean stopped) {
        this.plan = plan;
        this.clients = clients;
        this.flows = flows;
        this.series = series;
        this.traffic = traffic;
        this.stopped = stopped;
        flows.forEach(flow -> total.add(flow.tally));
        total.corrupted += clients.strays;
        series.forEach(flow -> latency.add(flow.total()));
    }

    /** Returns the round trips of each flow. */
    public List<Series> series() {
        return series;
    }

    public Traffic traffic() {
        return traffic;
    }

    public long sent() {
        return total.sent;
    }

    public long received() {
        return total.received;
    }

    int connected() {
        return clients.connected;
    }

    /** Returns each way in which the run failed, in words. Losing an unreliable message is not one. */
    public List<String> problems() {
        List<String> problems = new ArrayList<>();
        if (stopped) {
            problems.add("stopped early");
        }
        String ofAll = " of " + plan.clients() + " clients ";
        clients.refusals.forEach((reason, count) -> problems.add(count + ofAll + "could not connect: " + reason));
        clients.disconnections.forEach((reason, count) -> problems.add(count + ofAll + "disconnected: " + reason));
        long missing = 0;
        long misordered = 0;
        for (FlowRun run : flows) {
            missing += run.flow.isReliable() ? run.tally.outstanding : 0;
            misordered += run.flow.promisesOrder() ? run.tally.outOfOrder : 0;
        }
        note(problems, missing, "reliable messages missing");
        note(problems, total.unsent, "messages never sent");
        note(problems, total.duplicated, "messages duplicated");
        note(problems, misordered, "messages out of order");
        note(problems, total.corrupted, "messages corrupted");
        if (problems.isEmpty() && total.sent > 0 && total.received == 0) {
            problems.add("no message was answered");
        }
        return problems;
    }

    private static void note(List<String> problems, long count, String what) {
        if (count > 0) {
            problems.add(what + ": " + count);
        }
    }

    Table messages() {
        Table table = Table.of("Messages", "", "sent", "received", "duplicated", "out of order", "corrupted");
        for (FlowRun run : flows) {
            Tally tally = run.tally;
            table.row(run.flow.name(), tally.sent, tally.received, tally.duplicated, tally.outOfOrder, tally.corrupted);
        }
        return table;
    }

    Table latencies() {
        Table table = Table.of("Round trip", "round trip, ms", "p50", "p90", "p99", "p99.9", "max");
        series.forEach(flow -> table.row(
                Stream.concat(Stream.of(flow.name()), flow.percentiles()).toArray()));
        return table;
    }

    Table connections() {
        return Table.of(
                        "Connections",
                        "",
                        "connected",
                        "disconnected",
                        "datagrams sent",
                        "lost",
                        "blocks resent",
                        "repeated")
                .row(
                        "clients",
                        clients.connected,
                        clients.disconnected,
                        traffic.datagramsSent(),
                        traffic.datagramsLost(),
                        traffic.blocksResent(),
                        traffic.blocksRepeated());
    }

    String json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("format", JSON_FORMAT);
        json.put("clients", plan.clients());
        json.put("connected", clients.connected);
        json.put("disconnected", clients.disconnected);
        json.put("refusals", clients.refusals);
        json.put("durationSeconds", plan.duration().toNanos() / 1e9);
        json.putAll(figures(total, latency));
        json.put("traffic", traffic);
        Map<String, Object> byFlow = new LinkedHashMap<>();
        for (int i = 0; i < flows.size(); i++) {
            byFlow.put(
                    series.get(i).name(),
                    figures(flows.get(i).tally, series.get(i).total()));
        }
        json.put("flows", byFlow);
        json.put("problems", problems());
        return new GsonBuilder().setPrettyPrinting().create().toJson(json) + "\n";
    }

    private static Map<String, Object> figures(Tally tally, Histogram latency) {
        Map<String, Long> micros = new LinkedHashMap<>();
        micros.put("p50", latency.getValueAtPercentile(50) / 1000);
        micros.put("p90", latency.getValueAtPercentile(90) / 1000);
        micros.put("p99", latency.getValueAtPercentile(99) / 1000);
        micros.put("p999", latency.getValueAtPercentile(99.9) / 1000);
        micros.put("max", latency.getMaxValue() / 1000);
        Map<String, Object> figures = new LinkedHashMap<>();
        figures.put("sent", tally.sent);
        figures.put("received", tally.received);
        figures.put("unsent", tally.unsent);
        figures.put("duplicated", tally.duplicated);
        figures.put("outOfOrder", tally.outOfOrder);
        figures.put("corrupted", tally.corrupted);
        figures.put("rttMicros", micros);
        return figures;
    }
}
