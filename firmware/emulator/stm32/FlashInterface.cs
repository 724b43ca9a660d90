using System;
using System.Linq;
using Antmicro.Renode.Core;

namespace Antmicro.Renode.Peripherals.Ferrule;

/// <summary>Wait states, and the controllers of the two banks (RM0433, FLASH), of which one works at a time.</summary>
/// <remarks>Code must lie in plain memory. So there, erasing and the time of programming have a model, and ECC has none.</remarks>
public sealed class FlashInterface : Peripheral
{
    public const ulong Start = 0x0800_0000, SectorSize = 0x2_0000, BankSize = 8 * SectorSize;

    public FlashInterface(IMachine machine) : base(machine, "FLASH")
    {
        Plain = new() { [Acr] = 0x37, [Cr] = 0x31, [Sr] = 0, [Second + Cr] = 0x31, [Second + Sr] = 0 };
        working = NewTimer(() => End(completed: true));
    }

    public event Action Changed;

    public int WaitStates => this[Acr].Field(3, 0);

    public bool IsWorkingAt(ulong address) => working.Running && workingBank == BankOf(address);

    public bool TakesWritesAt(ulong address) => !this[BankOf(address) + Cr].Bit(Lock) && this[BankOf(address) + Cr].Bit(Pg);

    public void NoteDoubleEccError(ulong address) => this[BankOf(address) + Sr] |= DoubleEccError;

    /// <summary>The part of the flash that has ECC there, or null.</summary>
    public FlashBank At(ulong address) => Board.GetPeripheralsOfType<FlashBank>().FirstOrDefault(part => part.Holds(address));

    /// <summary>Starts to program a word. <paramref name="end"/> is told whether it got to finish.</summary>
    public void Program(ulong address, Action<bool> end)
    {
        awaitsWord = false;
        Begin(BankOf(address), ProgramTime, end);
        if (BankOf(address) == 0)
        {
            Board.Cpu.Wait(ProgramTime); // as if the next instruction were not in the cache
        }
    }

    public override void Reset()
    {
        End(completed: false);
        hasFirstKey = awaitsWord = false;
        base.Reset();
    }

    protected override bool IsStatus(long offset) => offset % Second == Sr;

    protected override uint Read(long offset)
    {
        if (offset == Sr && awaitsWord)
        {
            Program(Start, _ => { }); // the word has gone into plain memory
        }
        return this[offset] | (offset == workingBank + Sr && working.Running ? BusyAndQueued : 0);
    }

    protected override void Write(long offset, uint value)
    {
        var bank = offset / Second * Second;
        switch (offset - bank)
        {
            case Ccr:
                this[bank + Sr] &= ~value;
                break;
            case Keyr:
                Unlock(bank, value);
                break;
            case Cr:
                Control(bank, value);
                break;
            default:
                Require(offset == Acr, "the option bytes have no model");
                this[Acr] = value;
                Changed();
                break;
        }
    }

    private static long BankOf(ulong address) => (long)((address - Start) / BankSize) * Second;

    private void Unlock(long bank, uint key)
    {
        Require(this[bank + Cr].Bit(Lock) && key == (hasFirstKey ? 0xCDEF_89AB : 0x4567_0123),
            "a wrong key, or a second unlocking, locks the bank until a reset");
        this[bank + Cr] &= hasFirstKey ? ~1u : ~0u;
        hasFirstKey = !hasFirstKey;
    }

    private void Control(long bank, uint value)
    {
        Require(!this[bank + Cr].Bit(Lock), "CR was written while it is locked");
        Require(!working.Running, "CR was written during an operation");
        Require(!value.Any(~ModelledCr), "only sector erase and programming have a model");
        this[bank + Cr] = value & ~(1u << StartBit);
        awaitsWord = bank == 0 && value.Bit(Pg);
        if (value.Bit(StartBit))
        {
            Require(value.Bit(Ser) && !value.Bit(Pg), "START needs SER alone");
            var sector = Start + (ulong)(bank / Second) * BankSize + (ulong)value.Field(10, 8) * SectorSize;
            Require(sector != Start, "the loader's sector is write-protected");
            Require(bank != 0 || Board.Cpu.PC.RawValue < Start + SectorSize, "erasing in bank 1 would stop the firmware");
            Begin(bank, EraseTime, At(sector)?.Erase(sector) ?? (completed => EraseCode(sector, completed)));
        }
    }

    private void EraseCode(ulong sector, bool completed)
    {
        Board.SystemBus.WriteBytes([.. Enumerable.Repeat((byte)0xFF, (int)SectorSize / (completed ? 1 : 2))], sector);
        Board.Cpu.ClearTranslationCache();
    }

    private void Begin(long bank, long duration, Action<bool> end)
    {
        Require(this[bank + Cr].Field(5, 4) == 2, "only the times of 32-bit parallelism have a model");
        (workingBank, ending) = (bank, end);
        working.After(duration);
    }

    private void End(bool completed)
    {
        ending?.Invoke(completed);
        ending = null;
    }

    private const long Acr = 0x00, Keyr = 0x04, Cr = 0x0C, Sr = 0x10, Ccr = 0x14, Second = 0x100;
    private const int Lock = 0, Pg = 1, Ser = 2, StartBit = 7;
    private const uint ModelledCr = 0x7B7, BusyAndQueued = 0b101, DoubleEccError = 1 << 26;
    private const long ProgramTime = 130 * Time.Microsecond, EraseTime = 1_100 * Time.Millisecond; // estimates

    private readonly Timer working;
    private Action<bool> ending;
    private long workingBank;
    private bool hasFirstKey;
    private bool awaitsWord;
}
