using System;
using System.Collections.Generic;
using System.Linq;
using Antmicro.Renode.Core;

namespace Antmicro.Renode.Peripherals.Ferrule;

/// <summary>Sectors that hold no code: words of 32 bytes with ECC, programmed once per erase.</summary>
public sealed class FlashBank(IMachine machine, FlashInterface flash, int sectors) : Peripheral(machine, "flash")
{
    public bool Holds(ulong address) => address - Address < (ulong)bytes.Length;

    /// <summary>Writes as a programmer would that has erased those words first.</summary>
    public void Load(ulong address, byte[] data)
    {
        var offset = (int)(address - Address);
        data.CopyTo(bytes, offset);
        damaged.RemoveWhere(word => word * WordSize >= offset && word * WordSize < offset + data.Length);
    }

    public byte[] Dump(ulong address, int size) => bytes.AsSpan((int)(address - Address), size).ToArray();

    /// <summary>Makes a word unreadable, as a power cut can.</summary>
    public void Damage(ulong address) => damaged.Add((int)(address - Address) / WordSize);

    /// <summary>What ends the erasing of a sector. One that is cut short leaves words of every kind.</summary>
    public Action<bool> Erase(ulong sector)
    {
        var first = (int)(sector - Address) / WordSize;
        return completed =>
        {
            var chance = new Random(Board.Boots);
            foreach (var word in Enumerable.Range(first, SectorWords))
            {
                var fate = completed || IsBlank(word) ? 0 : chance.Next(3);
                if (fate == 0)
                {
                    Array.Fill(bytes, (byte)0xFF, word * WordSize, WordSize);
                    damaged.Remove(word);
                }
                else if (fate == 1)
                {
                    damaged.Add(word);
                }
            }
        };
    }

    public override void Reset()
    {
        base.Reset();
        buffer.Clear();
    }

    protected override uint Read(long offset) => ReadNarrow(offset, 4);

    protected override uint ReadNarrow(long offset, int size)
    {
        Require(!flash.IsWorkingAt(Address), "a read during an operation would stall the CPU until its end");
        if (damaged.Contains((int)offset / WordSize))
        {
            flash.NoteDoubleEccError(Address);
            Require(Board.SystemControl.IgnoresBusFaults, "a read of a damaged word would end in a bus fault");
            return 0;
        }
        var value = 0u;
        for (var i = 0; i < size; i++)
        {
            value |= (uint)bytes[offset + i] << 8 * i;
        }
        return value;
    }

    protected override void Write(long offset, uint value)
    {
        Require(flash.TakesWritesAt(Address) && !flash.IsWorkingAt(Address), "it was written without PG, or during an operation");
        bufferStart = buffer.Count == 0 ? (int)offset / WordSize : bufferStart;
        Require(offset == bufferStart * WordSize + buffer.Count, "a flash word must be written whole, in order");
        buffer.AddRange(BitConverter.GetBytes(value));
        if (buffer.Count == WordSize)
        {
            var (word, data) = (bufferStart, buffer.ToArray());
            buffer.Clear();
            Require(IsBlank(word), "a word was programmed twice, which spoils its ECC");
            flash.Program(Address, completed =>
            {
                data.CopyTo(bytes, word * WordSize);
                if (!completed)
                {
                    damaged.Add(word);
                }
            });
        }
    }

    private bool IsBlank(int word) =>
        !damaged.Contains(word) && !bytes.AsSpan(word * WordSize, WordSize).ContainsAnyExcept((byte)0xFF);

    private const int WordSize = 32, SectorWords = 4096;

    private ulong Address => address ??= Board.SystemBus.GetRegistrationPoints(this).First().Range.StartAddress;

    private readonly byte[] bytes = Enumerable.Repeat((byte)0xFF, sectors * SectorWords * WordSize).ToArray();
    private readonly HashSet<int> damaged = [];
    private readonly List<byte> buffer = [];
    private int bufferStart;
    private ulong? address;
}
