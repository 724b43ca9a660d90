using System;
using System.Collections.Generic;

namespace Antmicro.Renode.Peripherals.Ferrule;

/// <summary>
/// An RJ45 socket and the 100 Mbit/s full-duplex link behind it. The testbed is told of each frame
/// when its last bit crosses.
/// </summary>
public sealed class Port
{
    /// <summary>
    /// Much shorter than the two or three seconds of real auto-negotiation, but long enough that
    /// a driver has to wait for it.
    /// </summary>
    private const long NegotiationTime = 20 * Time.Millisecond;

    public Port(Board board, string name)
    {
        this.board = board;
        this.name = name;
        arrival = board.Clock.NewTimer(Arrive);
        departure = board.Clock.NewTimer(Depart);
        negotiation = board.Clock.NewTimer(() => SetLink(true));
    }

    public event Action<byte[]> Received;

    public event Action Sent;

    public event Action LinkChanged;

    /// <summary>The port at the other end of the cable, if there is one and it is not cut.</summary>
    public Port Peer { get; set; }

    public bool LinkUp { get; private set; }

    /// <summary>If not, the other end is fixed at 100 Mbit/s. Only the KSZ8851SNL's model heeds it.</summary>
    public bool PartnerNegotiates { get; set; } = true;

    /// <summary>The link is reported at 10 Mbit/s. Frames still take the time of 100.</summary>
    public bool PartnerIsSlow { get; set; }

    public bool Sending => departure.Running;

    public void Plug(bool plugged)
    {
        if (this.plugged != plugged)
        {
            this.plugged = plugged;
            Renegotiate(powered);
        }
    }

    /// <summary>Drops the link, and brings it up again if the PHY is powered and plugged in.</summary>
    public void Renegotiate(bool powered)
    {
        this.powered = powered;
        SetLink(false);
        negotiation.At(powered && plugged ? board.Clock.Now + NegotiationTime : Time.Never);
    }

    /// <summary>Starts a frame, after the gap that follows the one before. Ends in Sent.</summary>
    public void Send(byte[] frame)
    {
        var start = Math.Max(board.Clock.Now, outboundFree);
        leaving = LinkUp ? frame : null;
        departure.At(start + Frames.Duration(frame.Length));
        outboundFree = departure.Due + Frames.Gap;
        if (LinkUp)
        {
            Peer?.Expect(Peer.fromPeer, frame, start);
        }
    }

    /// <summary>Queues a frame from the testbed, which shares the wire with the peer's.</summary>
    public void Inject(byte[] frame, long start) => Expect(fromLab, frame, start);

    private void Expect(Source source, byte[] frame, long start)
    {
        source.Enqueue(frame, (start, sequence++));
        ScheduleArrival();
    }

    private static long LastBit(Source source, long wireFree) =>
        source.TryPeek(out var frame, out var order)
            ? Math.Max(order.Start, wireFree) + Frames.Duration(frame.Length)
            : Time.Never;

    // As in a switch, the frame that was complete first goes first.
    private Source Next => LastBit(fromPeer, 0) <= LastBit(fromLab, 0) ? fromPeer : fromLab;

    private void ScheduleArrival() => arrival.At(LastBit(Next, inboundFree));

    private void Arrive()
    {
        inboundFree = LastBit(Next, inboundFree) + Frames.Gap;
        var frame = Next.Dequeue();
        ScheduleArrival();
        Tell("in", frame);
        if (LinkUp)
        {
            Received(frame);
        }
    }

    private void Depart()
    {
        if (leaving != null)
        {
            Tell("out", leaving);
        }
        Sent();
    }

    private void SetLink(bool up)
    {
        if (LinkUp != up)
        {
            LinkUp = up;
            LinkChanged();
        }
    }

    private void Tell(string direction, byte[] frame) =>
        board.Tell($"{name}_{direction}", Convert.ToHexString(frame, 0, frame.Length - Frames.FcsSize));

    private readonly Board board;
    private readonly string name;
    private readonly Timer arrival;
    private readonly Timer departure;
    private readonly Timer negotiation;
    private readonly Source fromPeer = new();
    private readonly Source fromLab = new();
    private byte[] leaving;
    private long sequence;
    private long inboundFree;
    private long outboundFree;
    private bool plugged = true;
    private bool powered;

    private sealed class Source : PriorityQueue<byte[], (long Start, long Sequence)>;
}
