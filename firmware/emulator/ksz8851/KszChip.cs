using System;
using static Antmicro.Renode.Peripherals.Ferrule.Ksz;

namespace Antmicro.Renode.Peripherals.Ferrule;

/// <summary>What reading and writing each register does: resets, the DMA window, interrupts, the PHY.</summary>
public sealed class KszChip
{
    public KszChip(Board board, Action<bool> interrupt)
    {
        this.board = board;
        this.interrupt = interrupt;
        port = board.Plant;
        Rx = new KszRxQueue(board.Clock, registers, Raise);
        Tx = new KszTxQueue(board.Clock, port, registers, Raise);
        port.Received += Receive;
        Tx.Left += frame =>
        {
            if (registers.Has(P1MBCR, P1MBCR_LOOPBACK))
            {
                Receive(frame);
            }
        };
        port.LinkChanged += () => Raise(ISR_LCIS);
    }

    public KszRxQueue Rx { get; }

    public KszTxQueue Tx { get; }

    public void Reset(bool running)
    {
        port.Renegotiate(powered: running);
        registers.Reset(0, 0xFF);
        ResetQueues();
    }

    /// <summary>Reads the bytes under <paramref name="mask"/> of the double word at an address.</summary>
    public uint Read(int address, uint mask)
    {
        var low = mask.Any(0xFFFF) ? ReadWord(address, mask & 0xFFFF) : 0;
        return low | (mask >> 16 != 0 ? ReadWord(address + 2, mask >> 16) << 16 : 0);
    }

    public void Write(int address, uint mask, uint value)
    {
        if (mask.Any(0xFFFF))
        {
            WriteWord(address, mask & 0xFFFF, value & 0xFFFF);
        }
        if (mask >> 16 != 0)
        {
            WriteWord(address + 2, mask >> 16, value >> 16);
        }
    }

    public void BeginFifoAccess(bool reading)
    {
        Require(InDmaWindow, "a FIFO was accessed while RXQCR.SDA is clear");
        if (reading)
        {
            Rx.BeginBurst(board.IsParallel);
        }
        else
        {
            Tx.BeginBurst();
        }
    }

    private uint ReadWord(int address, uint mask)
    {
        RequireAccessible(address);
        var link = port.LinkUp ? uint.MaxValue : 0;
        return address switch
        {
            CCR when board.IsParallel => 0x0452, // little-endian, 16 shared lines, 48 pins
            TXMIR => (uint)Tx.Free,
            TXQCR => registers[TXQCR] | (Tx.Busy ? TXQCR_METFE : 0),
            RXQCR => registers[RXQCR] | Rx.Causes,
            RXFCTR => registers[RXFCTR] | (mask.Any(0xFF00) ? Rx.ReadCount() << 8 : 0),
            RXFHSR => Rx.ReadStatus(),
            RXFHBCR => Rx.ReadByteCount(advance: mask.Any(0xFF00)),
            P1MBSR => registers[P1MBSR] | link & 0x0024,
            P1ANLPR => registers[P1ANLPR] | link & 0x05E0,
            P1SR => registers[P1SR] | link & (P1SR_LINK_GOOD | (port.PartnerIsSlow ? 0 : P1SR_OP_100M) | Negotiated),
            _ => registers[address],
        };
    }

    private void WriteWord(int address, uint mask, uint value)
    {
        RequireAccessible(address);
        var writable = KszRegisters.Writable(address) & ~(board.IsParallel && address == RXCR2 ? RXCR2_SRDBL_MASK : 0);
        if (writable == 0 || value.Any(~writable))
        {
            throw Broken($"0x{value:X4} was written to reserved or read-only bits of register 0x{address:X2}");
        }
        Require(!PoweredDown || address is PMECR or GRR, "a register was written in soft power down");
        if (address == ISR)
        {
            Acknowledge(value);
            return;
        }
        var old = registers[address];
        registers[address] = old & ~mask | value;
        React(address, old, registers[address]);
        Raise(0);
    }

    private void React(int address, uint old, uint value)
    {
        switch (address)
        {
            case GRR when old.Any(GRR_GSR) || value.Any(GRR_GSR):
                Reset(running: !value.Any(GRR_GSR));
                registers[GRR] = value;
                break;
            case GRR when value.Any(GRR_QMU):
                registers.Reset(TXCR, TXNTFSR);
                ResetQueues();
                break;
            case TXCR:
                Tx.Control(old);
                break;
            case RXCR1:
                Rx.Control(old);
                break;
            case TXQCR:
                Tx.Command();
                break;
            case RXQCR:
                CommandQueues(old, value);
                break;
            case RXFDPR:
                Rx.Rewind();
                break;
            case RXFCTR:
                registers[RXFCTR] &= 0xFF;
                break;
            case PMECR:
                SetPowerMode(old, value);
                break;
            case P1CR or P1MBCR or P1ANAR:
                ConfigurePhy(address);
                break;
        }
    }

    private void CommandQueues(uint old, uint value)
    {
        registers[RXQCR] &= ~(RXQCR_RRXEF | RXQCR_RXFCTS | RXQCR_RXDBCTS | RXQCR_RXDTTS);
        var release = value.Any(RXQCR_RRXEF);
        if (old.Any(RXQCR_SDA) && !InDmaWindow)
        {
            Tx.CloseWindow();
            Rx.CloseWindow(automatic: old.Any(RXQCR_ADRFE), release);
        }
        if (release)
        {
            Rx.Release();
        }
    }

    private void SetPowerMode(uint old, uint value)
    {
        Require(value.Field(1, 0) is 0 or SoftPowerDown,
            "only normal mode and soft power down have a model");
        registers[PMECR] &= ~0x3Cu; // the wake-up events, which writing clears
        if ((old ^ value).Any(3))
        {
            port.Renegotiate(powered: !PoweredDown);
        }
    }

    private void ConfigurePhy(int address)
    {
        const uint MiiRestart = 1 << 9, MiiNegotiate = 1 << 12, Mii100Full = 1 << 8;
        if (registers.Has(P1MBCR, P1MBCR_LOOPBACK))
        {
            Require(registers[P1MBCR] == (P1MBCR_LOOPBACK | 0x2100), "loopback needs a forced 100 Mbit/s, full duplex");
            port.Renegotiate(powered: false);
            return;
        }
        var restart = address == P1CR ? P1CR_RESTARTAN : address == P1MBCR ? MiiRestart : 0;
        var negotiates = registers.Has(P1CR, P1CR_AUTONEGEN) && registers.Has(P1MBCR, MiiNegotiate);
        var offers = registers.Has(P1CR, P1CR_ADV_100BT_FDX) && registers.Has(P1ANAR, Mii100Full);
        Require(negotiates && offers, "only a negotiated link at 100 Mbit/s, full duplex, has a model");
        if (registers.Has(address, restart))
        {
            registers[address] &= ~restart;
            port.Renegotiate(powered: true);
        }
    }

    private void Acknowledge(uint causes)
    {
        if ((causes & registers[ISR]).Any(ISR_RXIS))
        {
            Rx.LatchCount();
        }
        registers[ISR] &= ~causes;
        Raise(0);
    }

    private void Receive(byte[] frame)
    {
        if (!registers.Has(RXCR1, RXCR1_RXE))
        {
            return;
        }
        if (registers.Has(RXCR1, RXCR1_RXFCE) && Frames.IsControl(frame) && Frames.Word(frame, 14) == 1)
        {
            Tx.Pause(quanta: Frames.Word(frame, 16));
        }
        else if (KszFilter.Passes(registers, frame) && KszChecksums.Pass(registers, frame))
        {
            Rx.Store(frame);
            Tx.ControlFlow(Rx.Free);
        }
    }

    private void RequireAccessible(int address)
    {
        if (!KszRegisters.Exists(address))
        {
            throw Broken($"register 0x{address:X2} is reserved or has no model");
        }
        if (InDmaWindow && address != RXQCR)
        {
            throw Broken($"register 0x{address:X2} was accessed while RXQCR.SDA is set");
        }
        Require(registers[GRR] == 0 || address == GRR,
            "a register was accessed while GRR holds a reset");
    }

    private void ResetQueues()
    {
        Rx.Flush();
        Tx.Flush();
        Raise(0);
    }

    private void Raise(uint causes)
    {
        registers[ISR] |= causes;
        interrupt(registers.Has(ISR, registers[IER]));
    }

    // Without negotiation, the chip detects the speed and takes the duplex from P1CR.
    private uint Negotiated =>
        port.PartnerNegotiates ? P1SR_AN_DONE | P1SR_OP_FDX | 0x1F : registers.Has(P1CR, P1CR_FORCEFDX) ? P1SR_OP_FDX : 0;

    private bool InDmaWindow => registers.Has(RXQCR, RXQCR_SDA);

    private bool PoweredDown => registers[PMECR].Field(1, 0) == SoftPowerDown;

    private const int SoftPowerDown = 2;

    private readonly KszRegisters registers = new();
    private readonly Action<bool> interrupt;
    private readonly Board board;
    private readonly Port port;
}
