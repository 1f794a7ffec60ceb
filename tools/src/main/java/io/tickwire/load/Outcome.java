package io.tickwire.load;

import static java.util.Objects.requireNonNull;

import com.google.gson.GsonBuilder;
import io.tickwire.load.report.Report;
import io.tickwire.load.report.Series;
import io.tickwire.load.report.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** The result of a run: its verdict, and its figures as tables, as JSON and as a report. */
public final class Outcome {
    private static final int JSON_FORMAT = 1;

    private final Plan plan;
    private final List<Series> series;
    private final Map<Action, Tally> tallies = new LinkedHashMap<>();
    private final Map<String, Integer> refusals = new TreeMap<>();
    private final Map<String, Integer> disconnections = new TreeMap<>();
    private final Map<String, Integer> failedRedirects = new TreeMap<>();
    private final Waits waits = new Waits();
    private final Tally total = new Tally();
    private final Histogram latency = new Histogram(3);
    private final ClientTraffic traffic;
    private final int connected;
    private final int disconnected;
    private final boolean stopped;

    Outcome(Plan plan, List<LoadRun> threads, List<Series> series) {
        this.plan = plan;
        this.series = series;
        for (LoadRun thread : threads) {
            thread.bots.refusals.forEach((reason, count) -> refusals.merge(reason, count, Integer::sum));
            thread.bots.disconnections.forEach((reason, count) -> disconnections.merge(reason, count, Integer::sum));
            thread.bots.failedRedirects.forEach((reason, count) -> failedRedirects.merge(reason, count, Integer::sum));
            waits.add(thread.bots.waits);
            total.corrupted += thread.bots.strays;
            for (ActionRun run : thread.bots.runs) {
                tallies.computeIfAbsent(run.action, action -> new Tally()).add(run.tally).unsent +=
                        run.schedule.unsent();
            }
        }
        tallies.values().forEach(total::add);
        series.forEach(action -> latency.add(action.total()));
        traffic = threads.stream().map(thread -> thread.traffic).reduce(ClientTraffic.NONE, ClientTraffic::plus);
        connected = threads.stream().mapToInt(thread -> thread.bots.connected).sum();
        disconnected =
                threads.stream().mapToInt(thread -> thread.bots.disconnected).sum();
        stopped = threads.stream().anyMatch(thread -> thread.stopped);
    }

    /** Returns the round trips of each action, in the scenario's order. */
    public List<Series> series() {
        return series;
    }

    /**
     * Returns a percentile, from 0 to 100, of the time from when an action was due until its answer.
     *
     * @throws IllegalStateException if none was answered in the measurement, so that no bound holds by default
     */
    public Duration roundTrip(Action action, double percentile) {
        int index = plan.actions().indexOf(action);
        if (index < 0 || series.get(index).total().getTotalCount() == 0) {
            throw new IllegalStateException("no " + action.name() + " was answered; the problems are " + problems());
        }
        return Duration.ofNanos(series.get(index).total().getValueAtPercentile(percentile));
    }

    /** Returns what the connections did after the warm-up. */
    public ClientTraffic traffic() {
        return traffic;
    }

    /** Returns how many messages were due in the measurement and sent. */
    public long sent() {
        return total.sent;
    }

    /** Returns how many of those were answered. */
    public long received() {
        return total.received;
    }

    /** Returns how many clients were let in and became ready. */
    public int connected() {
        return connected;
    }

    /** Returns how many redirects took a bot to another server. */
    public long redirected() {
        return waits.redirect.getTotalCount();
    }

    /** Returns each way in which the run failed, in words. The run passed if there is none. */
    public List<String> problems() {
        List<String> problems = new ArrayList<>();
        if (stopped) {
            problems.add("stopped early");
        }
        String ofAll = " of " + plan.clients() + " clients ";
        refusals.forEach((reason, count) -> problems.add(count + ofAll + "could not connect: " + reason));
        disconnections.forEach((reason, count) -> problems.add(count + ofAll + "disconnected: " + reason));
        failedRedirects.forEach((reason, count) -> problems.add(count + " redirects failed: " + reason));
        long missing = 0;
        long misordered = 0;
        long answerable = 0;
        for (Map.Entry<Action, Tally> action : tallies.entrySet()) {
            Action.Answers answers = action.getKey().answers();
            missing += answers.areReliable() ? action.getValue().outstanding : 0;
            misordered += answers.areOrdered() ? action.getValue().outOfOrder : 0;
            answerable += answers == Action.Answers.NONE ? 0 : action.getValue().sent;
        }
        note(problems, missing, "reliable messages missing");
        note(problems, total.unsent, "messages never sent");
        note(problems, total.duplicated, "messages duplicated");
        note(problems, misordered, "messages out of order");
        note(problems, total.corrupted, "messages corrupted");
        if (problems.isEmpty() && answerable > 0 && total.received == 0) {
            problems.add("no message was answered");
        }
        return problems;
    }

    private static void note(List<String> problems, long count, String what) {
        if (count > 0) {
            problems.add(what + ": " + count);
        }
    }

    /** Prints the figures as tables, a line at a time. */
    public void print(Consumer<String> lines) {
        connections().print(lines);
        lines.accept("");
        waits.table().print(lines);
        lines.accept("");
        messages().print(lines);
        lines.accept("");
        latencies().print(lines);
    }

    /** Returns a report of the run, to which settings of your own may be added before it is written. */
    public Report report() {
        Report report = new Report("tickwire load")
                .verdict(problems())
                .setting("scenario", plan.scenario().getClass().getName())
                .setting("clients", plan.clients())
                .setting("threads", plan.threads())
                .setting("ramp-up", Plan.show(plan.rampUp()))
                .setting("warm-up", Plan.show(plan.warmUp()))
                .setting("duration", Plan.show(plan.duration()));
        plan.actions()
                .forEach(action ->
                        report.setting("flow " + action.name(), Action.show(action.perSecond()) + " a second"));
        series.forEach(report::series);
        return report.table(messages()).table(connections()).table(waits.table());
    }

    private Table messages() {
        Table table = Table.of("Messages", "", "sent", "received", "duplicated", "out of order", "corrupted");
        tallies.forEach((action, tally) -> table.row(
                action.name(), tally.sent, tally.received, tally.duplicated, tally.outOfOrder, tally.corrupted));
        return table;
    }

    private Table latencies() {
        Table table = Table.of("Round trip", "round trip, ms", "p50", "p90", "p99", "p99.9", "max");
        series.forEach(flow -> table.row(
                Stream.concat(Stream.of(flow.name()), flow.percentiles()).toArray()));
        return table;
    }

    private Table connections() {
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
                        connected,
                        disconnected,
                        traffic.datagramsSent(),
                        traffic.datagramsLost(),
                        traffic.blocksResent(),
                        traffic.blocksRepeated());
    }

    /** Returns the figures and the problems as a JSON object. */
    public String json() {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("format", JSON_FORMAT);
        json.put("clients", plan.clients());
        json.put("connected", connected);
        json.put("disconnected", disconnected);
        json.put("refusals", refusals);
        json.put("redirected", redirected());
        waits.byJsonKey().forEach((key, wait) -> json.put(key, micros(wait)));
        json.put("durationSeconds", plan.duration().toNanos() / 1e9);
        json.putAll(figures(total, latency));
        json.put("traffic", traffic);
        Map<String, Object> byFlow = new LinkedHashMap<>();
        for (int i = 0; i < series.size(); i++) {
            byFlow.put(
                    series.get(i).name(),
                    figures(
                            requireNonNull(tallies.get(plan.actions().get(i))),
                            series.get(i).total()));
        }
        json.put("flows", byFlow);
        json.put("problems", problems());
        return new GsonBuilder().setPrettyPrinting().create().toJson(json) + "\n";
    }

    private static Map<String, Long> micros(Histogram latency) {
        Map<String, Long> micros = new LinkedHashMap<>();
        micros.put("p50", latency.getValueAtPercentile(50) / 1000);
        micros.put("p90", latency.getValueAtPercentile(90) / 1000);
        micros.put("p99", latency.getValueAtPercentile(99) / 1000);
        micros.put("p999", latency.getValueAtPercentile(99.9) / 1000);
        micros.put("max", latency.getMaxValue() / 1000);
        return micros;
    }

    private static Map<String, Object> figures(Tally tally, Histogram latency) {
        Map<String, Object> figures = new LinkedHashMap<>();
        figures.put("sent", tally.sent);
        figures.put("received", tally.received);
        figures.put("unsent", tally.unsent);
        figures.put("duplicated", tally.duplicated);
        figures.put("outOfOrder", tally.outOfOrder);
        figures.put("corrupted", tally.corrupted);
        figures.put("rttMicros", micros(latency));
        return figures;
    }
}
