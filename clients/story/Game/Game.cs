using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using System.Threading;
using Tickwire;

/// <summary>
/// Joins a ZoneServer by ticket, downloads the map, sends 1,000 calls in one frame, and plays on through a redirect.
/// Its arguments are a file of tickets for zone A and one for zone B.
/// </summary>
internal sealed class Game
{
    private const int Calls = 0, Commands = 1, Burst = 1000, MapBytes = 500000;
    private const long PatienceNs = 90 * 1000000000L;

    private static readonly ClientConfig Config = new ClientConfig(
        "zones/1",
        new Channel("calls", ChannelMode.Reliable),
        new Channel("commands", ChannelMode.Reliable),
        new Channel("effects", ChannelMode.Unreliable)) { WindowBlocks = 2 * Burst };

    private readonly Client client;
    private readonly byte[][] maps = { new byte[MapBytes], new byte[MapBytes] };
    private readonly byte[] message = new byte[1000];
    private readonly Dictionary<char, List<int>> answers =
        new Dictionary<char, List<int>> { ['A'] = new List<int>(), ['B'] = new List<int>() };
    private int calls, firstForB, downloads;
    private bool left, closed;

    private Game(Client client)
    {
        this.client = client;
    }

    private static void Main(string[] files)
    {
        using (var client = new Client(Config, Ticket.Parse(File.ReadLines(files[0]).First())))
        {
            new Game(client).Play(File.ReadLines(files[1]).First());
        }
    }

    private void Play(string ticketForB)
    {
        PlayUntil(() => downloads == 1);
        for (int i = 0; i < Burst; i++)
        {
            Call();
        }
        PlayUntil(() => answers['A'].Count == Burst);

        byte[] command = Encoding.UTF8.GetBytes("redirect " + ticketForB);
        client.Send(Commands, command, 0, command.Length);
        PlayUntil(() => left && downloads == 2, Call);
        client.Close("done");
        PlayUntil(() => closed);

        IEnumerable<byte> map = Enumerable.Range(0, MapBytes).Select(i => (byte)(i % 251));
        Check(maps.All(map.SequenceEqual), "each map is whole");
        Check(answers['A'].SequenceEqual(Enumerable.Range(0, firstForB)), "A has each call before the switch");
        Check(answers['B'].SequenceEqual(Enumerable.Range(firstForB, calls - firstForB)), "B has the rest");
        Console.WriteLine($"2 maps, {firstForB} calls at A and {calls - firstForB} at B, on {Environment.OSVersion}");
    }

    private void Call()
    {
        BitConverter.GetBytes(calls++).CopyTo(message, 0);
        Check(client.Send(Calls, message, 0, message.Length) == Result.Ok, "each call is taken");
    }

    private void PlayUntil(Func<bool> isDone, Action eachFrame = null)
    {
        for (long deadlineNs = Client.NowNs + PatienceNs; !isDone(); Thread.Sleep(16))
        {
            Check(!closed && Client.NowNs < deadlineNs, "the story goes on");
            client.Receive();
            while (client.Poll(out ClientEvent e))
            {
                Handle(e);
            }
            eachFrame?.Invoke();
            client.Flush();
        }
    }

    private void Handle(ClientEvent e)
    {
        switch (e.Type)
        {
            case ClientEventType.Message:
                e.CopyTo(message);
                answers[(char)message[sizeof(int)]].Add(BitConverter.ToInt32(message, 0));
                break;
            case ClientEventType.Offer:
                client.Accept(maps[e.Connection]);
                break;
            case ClientEventType.Completed:
                downloads++;
                break;
            case ClientEventType.Redirect:
                client.Follow();
                break;
            case ClientEventType.Switched:
                firstForB = calls;
                break;
            case ClientEventType.Left:
                left = true;
                break;
            case ClientEventType.Stayed:
            case ClientEventType.Close:
                Check(e.CloseCause == CloseCause.Closed, $"it does not end as {e.CloseCause}: {e.ReadText()}");
                closed = true;
                break;
        }
    }

    private static void Check(bool holds, string claim)
    {
        if (!holds)
        {
            throw new InvalidOperationException("untrue: " + claim);
        }
    }
}
