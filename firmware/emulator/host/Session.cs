using System;
using System.Collections.Generic;
using Antmicro.Renode.Peripherals.CPU;
using Antmicro.Renode.Utilities;

namespace Antmicro.Renode.Peripherals.Ferrule;

/// <summary>
/// The commands of host-tools/ferrule/testbed/emulator. Numbers are decimal, bytes are hexadecimal and times
/// are nanoseconds. Only `sync` has an answer, which follows every report before it.
/// </summary>
public sealed class Session
{
    public Session(string description)
    {
        this.description = description;
        scheduler = new Scheduler(boards);
        TypeManager.Instance.ScanFile(typeof(Session).Assembly.Location);
        new RenodeLog(warning => (addressed ?? scheduler.Current)?.Report(new("Renode", warning))).Install();
    }

    public void Execute(string[] words)
    {
        switch (words)
        {
            case ["board", var seed]:
                boards.Add(new Board(boards.Count, ulong.Parse(seed), description));
                break;
            case ["cable", var state]:
                boards[0].Network.Peer = state == "whole" ? boards[1].Network : null;
                boards[1].Network.Peer = state == "whole" ? boards[0].Network : null;
                break;
            case ["quantum", var time]:
                scheduler.Quantum = ParseTime(time);
                break;
            case ["run", var time]:
                if (!boards.Exists(board => board.Stopped))
                {
                    scheduler.RunUntil(ParseTime(time));
                }
                break;
            case ["sync"]:
                boards.ForEach(board => board.Stopped = false);
                Program.Output.WriteLine("done");
                Program.Output.Flush();
                break;
            default:
                addressed = boards[int.Parse(words[0])];
                Execute(addressed, words[1..]);
                addressed.Clock.Stirred = true;
                addressed = null;
                break;
        }
    }

    private static void Execute(Board board, string[] words)
    {
        switch (words)
        {
            case ["load", var address, var data] when WithEcc(board, address) is { } flash:
                flash.Load(ulong.Parse(address), Convert.FromHexString(data));
                break;
            case ["dump", var address, var size] when WithEcc(board, address) is { } flash:
                board.Tell("value", Convert.ToHexString(flash.Dump(ulong.Parse(address), int.Parse(size))));
                break;
            case ["load", var address, var data]:
                board.SystemBus.WriteBytes(Convert.FromHexString(data), ulong.Parse(address));
                break;
            case ["dump", var address, var size]:
                board.Tell("value", Dump(board, ulong.Parse(address), int.Parse(size)));
                break;
            case ["read", var address, var size]:
                board.Tell("value", $"{Read(board, ulong.Parse(address), size):X}");
                break;
            case ["busy"]:
                board.Tell("value", $"{(board.Clock.Now - board.Cpu.Slept) / Time.Nanosecond:X}");
                break;
            case ["instructions"]:
                board.Tell("value", $"{board.Cpu.Counted:X}");
                break;
            case ["write", var address, var size, var value]:
                Write(board, ulong.Parse(address), size, uint.Parse(value));
                break;
            case ["reset", var cause]:
                board.Restart(Enum.Parse<ResetCause>(cause));
                break;
            case ["send", var port, var time, var frame]:
                PortOf(board, port).Inject(Convert.FromHexString(frame), ParseTime(time));
                break;
            case ["link", var port, var state]:
                PortOf(board, port).Plug(state == "up");
                break;
            case ["has-link", var port]:
                board.Tell("value", PortOf(board, port).LinkUp ? "1" : "0");
                break;
            case ["type", var text]:
                board.Terminal.Type(Convert.FromHexString(text));
                break;
            case ["rng", var fault]:
                board.Find<Rng>().Break(Enum.Parse<RngFault>(fault));
                break;
            case ["revision", var letter]:
                board.Find<Dbgmcu>().IsRevisionY = letter == "Y";
                break;
            case ["parallel-bus"]:
                board.MakeParallel();
                break;
            case ["remove-plant-chip"]:
                board.Find<Ksz8851>().Absent = true;
                break;
            case ["hse", var hertz]:
                board.Rcc.HseHertz = long.Parse(hertz);
                break;
            case ["bus-limit", var hertz]:
                board.Find<Ksz8851>().Wires.MostHertz = long.Parse(hertz);
                break;
            case ["bus-flip", var after, var bits, var source]:
                board.Find<Ksz8851>().Wires.Flip(int.Parse(after), byte.Parse(bits), source == "fifo");
                break;
            case ["early-frames", var state]:
                board.Find<Ksz8851>().Tx.TakesEarlyFrames = state == "on";
                break;
            case ["fix-plant-partner"]:
                board.Plant.PartnerNegotiates = false;
                break;
            case ["slow-plant-partner"]:
                board.Plant.PartnerIsSlow = true;
                break;
            case ["damage-flash", var address]:
                WithEcc(board, address).Damage(ulong.Parse(address));
                break;
            case ["button", var state]:
                board.PressButton(state == "down");
                break;
            case ["watch", var address, var size]:
                WatchArgument(board, ulong.Parse(address), int.Parse(size));
                break;
            case ["trace", var state]:
                board.Cpu.Trace(state == "on");
                break;
            case ["hang", var address]:
                HangOnce(board, ulong.Parse(address));
                break;
            default:
                throw new ArgumentException($"unknown command: {string.Join(' ', words)}");
        }
    }

    private static FlashBank WithEcc(Board board, string address) => board.Find<FlashInterface>().At(ulong.Parse(address));

    private static uint Read(Board board, ulong address, string size) => size switch
    {
        "1" => board.SystemBus.ReadByte(address, board.Cpu),
        "2" => board.SystemBus.ReadWord(address, board.Cpu),
        _ => board.SystemBus.ReadDoubleWord(address, board.Cpu),
    };

    private static void Write(Board board, ulong address, string size, uint value)
    {
        switch (size)
        {
            case "1":
                board.SystemBus.WriteByte(address, (byte)value, board.Cpu);
                break;
            case "2":
                board.SystemBus.WriteWord(address, (ushort)value, board.Cpu);
                break;
            default:
                board.SystemBus.WriteDoubleWord(address, value, board.Cpu);
                break;
        }
    }

    /// <summary>Reports what a function's first argument points to, at each call.</summary>
    private static void WatchArgument(Board board, ulong function, int size) =>
        board.Cpu.AddHook(function, (_, _) =>
            board.Tell("argument", Dump(board, board.Cpu.GetRegister(0).RawValue, size)));

    private static string Dump(Board board, ulong address, int size) =>
        Convert.ToHexString(board.SystemBus.ReadBytes(address, size));

    private static void HangOnce(Board board, ulong function)
    {
        const ulong EndOfCode = 0x080B_FFFC;
        const ushort BranchToSelf = 0xE7FE;
        var armed = true;
        board.SystemBus.WriteWord(EndOfCode, BranchToSelf);
        board.Cpu.AddHook(function, (_, _) =>
        {
            if (armed)
            {
                armed = false;
                board.Cpu.PC = EndOfCode | 1;
            }
        });
    }

    private static Port PortOf(Board board, string name) =>
        name == "plant" ? board.Plant : board.Network;

    private static long ParseTime(string nanoseconds) => long.Parse(nanoseconds) * Time.Nanosecond;

    private readonly string description;
    private readonly List<Board> boards = [];
    private readonly Scheduler scheduler;
    private Board addressed;
}
