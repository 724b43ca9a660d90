using System;
using Antmicro.Renode.Core;

namespace Antmicro.Renode.Peripherals.Ferrule;

/// <summary>Wait states, and the controller of bank 2 (RM0433, FLASH).</summary>
public sealed class FlashInterface : Peripheral
{
    public FlashInterface(IMachine machine) : base(machine, "FLASH")
    {
        Plain = new() { [Acr] = 0x37, [Cr2] = 0x31, [Sr2] = 0 };
        working = NewTimer(() => End(completed: true));
    }

    public event Action Changed;

    public int WaitStates => this[Acr].Field(3, 0);

    public bool IsWorking => working.Running;

    public bool TakesWrites => !this[Cr2].Bit(Lock) && this[Cr2].Bit(Pg);

    public void NoteDoubleEccError() => this[Sr2] |= DoubleEccError;

    /// <summary>Starts to program a word. <paramref name="end"/> is told whether it got to finish.</summary>
    public void Program(Action<bool> end) => Start(ProgramTime, end);

    public override void Reset()
    {
        End(completed: false);
        hasFirstKey = false;
        base.Reset();
    }

    protected override bool IsStatus(long offset) => offset == Sr2;

    protected override uint Read(long offset) => this[offset] | (offset == Sr2 && IsWorking ? BusyAndQueued : 0);

    protected override void Write(long offset, uint value)
    {
        switch (offset)
        {
            case Ccr2:
                this[Sr2] &= ~value;
                break;
            case Keyr2:
                Unlock(value);
                break;
            case Cr2:
                Control(value);
                break;
            default:
                Require(offset == Acr, "only bank 2's controller has a model");
                this[Acr] = value;
                Changed();
                break;
        }
    }

    private void Unlock(uint key)
    {
        Require(this[Cr2].Bit(Lock) && key == (hasFirstKey ? 0xCDEF_89AB : 0x4567_0123),
            "a wrong key, or a second unlocking, locks the bank until a reset");
        this[Cr2] &= hasFirstKey ? ~1u : ~0u;
        hasFirstKey = !hasFirstKey;
    }

    private void Control(uint value)
    {
        Require(!this[Cr2].Bit(Lock), "CR2 was written while it is locked");
        Require(!IsWorking, "CR2 was written during an operation");
        Require(!value.Any(~ModelledCr), "only sector erase and programming have a model");
        this[Cr2] = value & ~(1u << StartBit);
        if (value.Bit(StartBit))
        {
            Require(value.Bit(Ser) && !value.Bit(Pg), "START needs SER alone");
            Start(EraseTime, Board.Find<FlashBank>().Erase(value.Field(10, 8)));
        }
    }

    private void Start(long duration, Action<bool> end)
    {
        Require(this[Cr2].Field(5, 4) == 2, "only the times of 32-bit parallelism have a model");
        ending = end;
        working.After(duration);
    }

    private void End(bool completed)
    {
        ending?.Invoke(completed);
        ending = null;
    }

    private const long Acr = 0x000, Keyr2 = 0x104, Cr2 = 0x10C, Sr2 = 0x110, Ccr2 = 0x114;
    private const int Lock = 0, Pg = 1, Ser = 2, StartBit = 7;
    private const uint ModelledCr = 0x7B7, BusyAndQueued = 0b101, DoubleEccError = 1 << 26;
    private const long ProgramTime = 130 * Time.Microsecond, EraseTime = 1_100 * Time.Millisecond; // estimates

    private readonly Timer working;
    private Action<bool> ending;
    private bool hasFirstKey;
}
