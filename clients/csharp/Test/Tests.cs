using System;
using System.Collections.Generic;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Runtime.CompilerServices;
using System.Text;
using System.Threading;
using Tickwire;

/// <summary>Tests the binding, and the library under it, against BindingServer.java behind a bad link.</summary>
internal static class Tests
{
    private const int Ordered = 0, Unordered = 1, Unreliable = 2, Latest = 3, Brief = 4;

    private static string address;
    private static string serverKey;

    private static void Main(string[] arguments)
    {
        address = arguments[0];
        serverKey = arguments[1];
        Action[] tests =
        {
            MistakesThrowAndNameTheCause, EndingsCarryTheirReasons, EveryModeEchoesWithReceipts, DownloadsAMap,
            TheServerHearsOfARefusalAndAnAbort, MessagesMakeNoGarbage, AClosedPortIsUnreachable,
            TheServerHearsOfADisposalWithDataInFlight,
        };
        foreach (Action test in tests)
        {
            Console.WriteLine(test.Method.Name);
            test();
        }
        Console.WriteLine($"csharp: {tests.Length} passed, 0 failed");
    }

    private static void MistakesThrowAndNameTheCause()
    {
        Check(Throws<TickwireException>(() => Ticket.Parse("tw1-ticket-AAAA")).Message.Contains("mistyped"));
        Check(Throws<TickwireException>(() => Ticket.Plaintext("nowhere")).Result == Result.BadAddress);
        Ticket ticket = Ticket.Parse("\uFEFFtw1-ticket-AQAJYS5leGFtcGxlHmEAAFPHpaE\r\n").WithAddress(address);
        var impatient = new ClientConfig("p") { CloseTimeoutMs = -1 };
        Check(Throws<TickwireException>(() => new Client(impatient, ticket)).Result == Result.BadTime);

        Client client = Join("");
        var bytes = new byte[4];
        Check(client.Send(Ordered, bytes, 0, 4) == Result.NotOpen);
        Throws<ArgumentOutOfRangeException>(() => client.Send(Ordered, bytes, 1, 4));
        Check(Throws<TickwireException>(() => client.Send(-1, bytes, 0, 4)).Result == Result.NoSuchChannel);
        Check(Throws<TickwireException>(() => client.Accept(bytes)).Result == Result.NoSuchTransfer);
        Await(client, ClientEventType.Open);
        client.Send(Ordered, bytes, 0, 4);
        ClientEvent stale = Await(client, ClientEventType.Message);
        client.Dispose();
        client.Dispose();
        Throws<InvalidOperationException>(() => stale.CopyTo(bytes));
        Throws<ObjectDisposedException>(client.Receive);
        Throws<ObjectDisposedException>(() => client.Send(Ordered, bytes, 0, 4));
    }

    private static void EndingsCarryTheirReasons()
    {
        ExpectClose(Join("refuse"), CloseCause.Refused, "not t\u00f6day");
        var stranger = new Client(new ClientConfig("other/1"), Ticket.TrustingAnyServer(address));
        ExpectClose(stranger, CloseCause.Incompatible);

        Client leaver = Join("farewell");
        Check(Await(leaver, ClientEventType.Message).Length == 50000);
        ExpectClose(leaver, CloseCause.ClosedByPeer, "farewell");

        Client thrower = Join("throw");
        Await(thrower, ClientEventType.Open);
        thrower.Send(Ordered, new byte[0], 0, 0);
        ExpectClose(thrower, CloseCause.PeerFailed);

        using (Client cheat = Join("kick"))
        {
            ClientEvent kick = Await(cheat, ClientEventType.Close);
            Check(kick.CloseCause == CloseCause.Kicked && kick.KickCode == -4003 && kick.ReadText() == "cheating");
        }
    }

    private static void AClosedPortIsUnreachable()
    {
        Client client;
        using (var port = new UdpClient(new IPEndPoint(IPAddress.Loopback, 0)))
        {
            client = new Client(new ClientConfig("p"), Ticket.Plaintext(port.Client.LocalEndPoint.ToString()));
        }
        ExpectClose(client, CloseCause.Unreachable, "nothing listens");
    }

    private static void TheServerHearsOfADisposalWithDataInFlight()
    {
        using (Client watcher = Join("watch"))
        {
            Await(watcher, ClientEventType.Open);
            using (Client quitter = Join("quit"))
            {
                Await(quitter, ClientEventType.Open);
                quitter.Send(Ordered, new byte[20], 0, 20);
            }
            ClientEvent news = Await(watcher, ClientEventType.Message);
            var cause = new byte[news.Length];
            news.CopyTo(cause);
            Check(new[] { "CLOSED_BY_PEER", "TRUNCATED" }.Contains(Encoding.UTF8.GetString(cause)));
        }
    }

    private static void EveryModeEchoesWithReceipts()
    {
        const int Rounds = 60;
        using (Client client = Join(""))
        {
            Await(client, ClientEventType.Open);
            List<int>[] echoes = Enumerable.Range(0, 5).Select(channel => new List<int>()).ToArray();
            var receipts = new Dictionary<long, Receipt>();
            var bytes = new byte[3000];
            for (int round = 0; receipts.Count < 5 * Rounds || echoes.Take(2).Any(e => e.Count < Rounds); round++)
            {
                for (int channel = 0; channel < 5 && round < Rounds; channel++)
                {
                    int length = round % 3 == 0 ? bytes.Length : 1;
                    bytes[0] = bytes[length - 1] = (byte)round;
                    Check(client.Send(channel, bytes, 0, length, channel * Rounds + round) == Result.Ok);
                }
                for (Frame(client); client.Poll(out ClientEvent next);)
                {
                    Check(next.Type != ClientEventType.Close);
                    if (next.Type == ClientEventType.Receipt)
                    {
                        receipts.Add(next.Tag, next.Receipt);
                        continue;
                    }
                    next.CopyTo(bytes);
                    Check(next.Length == (bytes[0] % 3 == 0 ? bytes.Length : 1) && bytes[next.Length - 1] == bytes[0]);
                    echoes[next.Channel].Add(bytes[0]);
                }
            }
            Check(echoes[Ordered].SequenceEqual(Enumerable.Range(0, Rounds)));
            Check(echoes.All(e => e.Count > 0));
            Check(echoes.All(e => e.Distinct().Count() == e.Count));
            Check(new[] { Latest, Brief }.All(c => echoes[c].SequenceEqual(echoes[c].OrderBy(round => round))));
            Check(receipts.All(receipt => receipt.Key >= Unreliable * Rounds || receipt.Value == Receipt.Delivered));
            Check(client.Stats.DatagramsLost > 0 && client.Stats.MaxMessageBytes == 256 << 10);
            client.Close("done");
            ExpectClose(client, CloseCause.Closed, "done");
        }
    }

    private static void DownloadsAMap()
    {
        Client client = Join("map");
        ClientEvent offer = Await(client, ClientEventType.Offer);
        Check(offer.Transfer == 3);
        Check(Throws<TickwireException>(() => client.Accept(new byte[1])).Result == Result.BufferTooSmall);
        var map = new byte[offer.TotalBytes];
        client.Accept(map);
        Check(Await(client, ClientEventType.Progress).Length < map.Length);
        GC.Collect();
        client.Rebind();
        Check(Await(client, ClientEventType.Completed).Length == 1000000);
        Check(map.Select((value, i) => value == i % 251).All(same => same));
        ExpectClose(client, CloseCause.ClosedByPeer, "completed");
    }

    private static void TheServerHearsOfARefusalAndAnAbort()
    {
        ExpectClose(Join("map"), CloseCause.ClosedByPeer, "REFUSED");
        Client client = Join("map");
        client.Accept(new byte[Await(client, ClientEventType.Offer).TotalBytes]);
        Check(client.Abort(3) && !client.Abort(3) && Await(client, ClientEventType.Aborted).AbortCause == 1);
        ExpectClose(client, CloseCause.ClosedByPeer, "CANCELLED");
    }

    private static void MessagesMakeNoGarbage()
    {
        using (Client client = Join(""))
        {
            var bytes = new byte[20];
            Await(client, ClientEventType.Open);
            EchoAll(client, bytes, 10);
            long before = GC.GetAllocatedBytesForCurrentThread();
            EchoAll(client, bytes, 5000);
            Check(GC.GetAllocatedBytesForCurrentThread() == before);
            GC.KeepAlive(new byte[100]);
            Check(GC.GetAllocatedBytesForCurrentThread() > before);
        }
    }

    private static void EchoAll(Client client, byte[] bytes, int count)
    {
        for (int i = 0; i < count; i++)
        {
            Check(client.Send(Unordered, bytes, 0, bytes.Length, i % 100 == 0 ? i : Client.NoReceipt) == Result.Ok);
        }
        for (int i = 0; i < count; i++)
        {
            Await(client, ClientEventType.Message).CopyTo(bytes);
            Check(client.Stats.RttNs > 0);
        }
    }

    private static Client Join(string scene)
    {
        var config = new ClientConfig(
            "scenes/1",
            new Channel("ordered", ChannelMode.Reliable),
            new Channel("unordered", ChannelMode.ReliableUnordered),
            new Channel("unreliable", ChannelMode.Unreliable),
            new Channel("latest", ChannelMode.Latest) { Priority = 6 },
            new Channel("brief", ChannelMode.Reliable) { TimeToLiveMs = 40, WithoutRepeats = true });
        config.JoinPayload = Encoding.UTF8.GetBytes(scene);
        return new Client(config, Ticket.Pinned(address, serverKey));
    }

    private static void Frame(Client client)
    {
        client.Flush();
        Thread.Sleep(10);
        client.Receive();
    }

    private static ClientEvent Await(Client client, ClientEventType type)
    {
        for (; ; Frame(client))
        {
            while (client.Poll(out ClientEvent next))
            {
                if (next.Type == type)
                {
                    return next;
                }
                if (next.Type == ClientEventType.Close)
                {
                    throw new InvalidOperationException($"no {type} came before {next.CloseCause}: {next.ReadText()}");
                }
            }
        }
    }

    private static void ExpectClose(Client client, CloseCause cause, string text = "")
    {
        using (client)
        {
            ClientEvent close = Await(client, ClientEventType.Close);
            if (close.CloseCause != cause || !close.ReadText().Contains(text))
            {
                throw new InvalidOperationException($"not {cause}: {text}, but {close.CloseCause}: {close.ReadText()}");
            }
        }
    }

    private static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T e)
        {
            return e;
        }
        throw new InvalidOperationException($"no {typeof(T).Name} was thrown");
    }

    private static void Check(bool condition, [CallerLineNumber] int line = 0)
    {
        if (!condition)
        {
            throw new InvalidOperationException($"the check in line {line} failed");
        }
    }
}
