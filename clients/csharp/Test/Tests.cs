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
            TheServerHearsOfADisposalWithDataInFlight, FollowsARedirectByNameAfterTwoThatFail,
            FollowsARedirectOverTheGamesOwnCarrier, ReadsTheClockTheDeliveredTagAndAGateway,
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
            Await(cheat, ClientEventType.Open);
            cheat.Send(Ordered, new byte[0], 0, 0);
            ClientEvent kick = Await(cheat, ClientEventType.Close);
            Check(kick.Retry == Retry.GameDecides);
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
            Check(client.Stats.RttNs > 0 && client.DeliveredTag(Unordered) < count);
            client.TryGetServerClock(out ServerClock clock);
        }
    }

    private static void FollowsARedirectByNameAfterTwoThatFail()
    {
        using (Client client = Join("redirect"))
        {
            if (!AwaitFirstRedirect(client, address))
            {
                return;
            }
            client.Decline("in a fight");
            Check(Throws<TickwireException>(() => client.Follow()).Result == Result.NoSuchRedirect);
            Check(Await(client, ClientEventType.Message).ReadText() == "declined: in a fight");

            SendText(client, "to " + address);
            Await(client, ClientEventType.Redirect);
            Check(client.Follow(Encoding.UTF8.GetBytes("refuse")) == 1);
            ClientEvent stayed = Await(client, ClientEventType.Stayed);
            Check(stayed.CloseCause == CloseCause.Refused && stayed.Connection == 1 && client.Connection == 0);
            Check(Await(client, ClientEventType.Message).ReadText() == "refused: not t\u00f6day");

            SendText(client, "to " + address.Replace("127.0.0.1", "localhost"));
            Await(client, ClientEventType.Redirect);
            Check(client.Follow() == 2);
            EchoAcrossTheSwitch(client, () => Frame(client));
        }
    }

    /// <summary>A UDP socket for each connection stands in for an engine's WebSocket.</summary>
    private static void FollowsARedirectOverTheGamesOwnCarrier()
    {
        var server = new IPEndPoint(IPAddress.Loopback, int.Parse(address.Split(':')[1]));
        var datagram = new byte[Carrier.MaxDatagramBytes];
        using (UdpClient first = new UdpClient(), second = new UdpClient())
        using (Client client = Client.WithoutSocket(Config("redirect"), Ticket.Pinned(address, serverKey)))
        {
            Socket[] sockets = { first.Client, second.Client };
            Array.ForEach(sockets, socket => socket.Connect(server));
            Throws<InvalidOperationException>(client.Flush);
            Throws<ArgumentOutOfRangeException>(() => client.Carrier.Output(new byte[100], out int unused));
            Action frame = () =>
            {
                for (int length, connection; (length = client.Carrier.Output(datagram, out connection)) > 0;)
                {
                    sockets[connection].Send(datagram, length, SocketFlags.None);
                }
                Thread.Sleep(10);
                for (int connection = 0; connection < sockets.Length; connection++)
                {
                    while (sockets[connection].Available > 0)
                    {
                        client.Carrier.Input(connection, datagram, 0, sockets[connection].Receive(datagram));
                    }
                }
                client.Receive();
            };
            if (AwaitFirstRedirect(client, address, frame))
            {
                Check(!client.Carrier.IsNeeded(1) && client.Follow() == 1 && client.Carrier.IsNeeded(1));
                EchoAcrossTheSwitch(client, frame);
                for (; client.Carrier.IsNeeded(0); frame())
                {
                    Check(client.Carrier.IsNeeded(1));
                }
            }
        }
    }

    /// <summary>Returns false for the last release's server, which must not have agreed to redirects.</summary>
    private static bool AwaitFirstRedirect(Client client, string to, Action frame = null)
    {
        const int RedirectCapability = 1024;
        Await(client, ClientEventType.Open, frame);
        SendText(client, "to " + to);
        if ((client.Stats.Capabilities & RedirectCapability) == 0)
        {
            Check(Await(client, ClientEventType.Close, frame).ReadText() == "no redirects");
            return false;
        }
        Check(Ticket.Parse(Await(client, ClientEventType.Redirect, frame).ReadText()).GatewayUrl == null);
        return true;
    }

    /// <summary>Sends a number in each frame. Each must come back once, in order, from where it was sent.</summary>
    private static void EchoAcrossTheSwitch(Client client, Action frame)
    {
        var awaited = new[] { new Queue<string>(), new Queue<string>() };
        int old = client.Connection, afterSwitch = 0;
        bool left = false;
        for (int number = 0; !left || afterSwitch < 20 || awaited[1].Count > 0; number++)
        {
            if (client.Connection == old || afterSwitch++ < 20)
            {
                SendText(client, number.ToString());
                awaited[client.Connection == old ? 0 : 1].Enqueue(number.ToString());
            }
            for (frame(); client.Poll(out ClientEvent next);)
            {
                if (next.Type == ClientEventType.Message)
                {
                    Check(next.ReadText() == awaited[next.Connection == old ? 0 : 1].Dequeue());
                }
                else if (next.Type != ClientEventType.Switched)
                {
                    Check(next.Type == ClientEventType.Left && next.CloseCause == CloseCause.Redirected);
                    Check(next.Connection == old && !next.UnconfirmedData && awaited[0].Count == 0);
                    left = true;
                }
            }
        }
    }

    private static void ReadsTheClockTheDeliveredTagAndAGateway()
    {
        Ticket ticket = Ticket.Parse(
            "tw1-ticket-AQAJYS5leGFtcGxlHmEAAAATaHR0cHM6Ly9nLmV4YW1wbGUvYQAgq6urq6urq6urq6urq6urq6urq6urq6urq6urq6urq" +
            "6v5oYrf").WithAddress(address);
        Check(ticket.GatewayUrl == "https://g.example/a");
        Check(ticket.GatewayCertificateHashes.Single().SequenceEqual(Enumerable.Repeat((byte)0xab, 32)));
        using (Client client = Join(""))
        {
            Check(!client.TryGetServerClock(out ServerClock first) && client.DeliveredTag(Ordered) == Client.NoReceipt);
            Await(client, ClientEventType.Open);
            client.Send(Ordered, new byte[1], 0, 1, 41);
            Check(Await(client, ClientEventType.Receipt).Tag == 41 && client.DeliveredTag(Ordered) == 41);
            while (!client.TryGetServerClock(out first))
            {
                Frame(client);
            }
            Frame(client);
            Check(client.TryGetServerClock(out ServerClock later) && later.TimeNs > first.TimeNs && later.ErrorNs > 0);
        }
    }

    private static void SendText(Client client, string text)
    {
        byte[] bytes = Encoding.UTF8.GetBytes(text);
        Check(client.Send(Ordered, bytes, 0, bytes.Length) == Result.Ok);
    }

    private static Client Join(string scene) => new Client(Config(scene), Ticket.Pinned(address, serverKey));

    private static ClientConfig Config(string scene)
    {
        var config = new ClientConfig(
            "scenes/1",
            new Channel("ordered", ChannelMode.Reliable),
            new Channel("unordered", ChannelMode.ReliableUnordered),
            new Channel("unreliable", ChannelMode.Unreliable),
            new Channel("latest", ChannelMode.Latest) { Priority = 6 },
            new Channel("brief", ChannelMode.Reliable) { TimeToLiveMs = 40, WithoutRepeats = true });
        config.JoinPayload = Encoding.UTF8.GetBytes(scene);
        return config;
    }

    private static void Frame(Client client)
    {
        client.Flush();
        Thread.Sleep(10);
        client.Receive();
    }

    private static ClientEvent Await(Client client, ClientEventType type, Action frame = null)
    {
        while (true)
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
            if (frame == null)
            {
                Frame(client);
            }
            else
            {
                frame();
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
