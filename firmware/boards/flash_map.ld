/* The flash map. The loader and the firmware take it from here. The host tools
 * (ferrule/board/flash_map.py) and the emulator (board.repl) each have a copy, which a test compares
 * with the linked image.
 *
 * All boards share this map, because `ferrule image` and `ferrule flash` write it without knowing
 * the board. Nothing may move: a board keeps its loader and its slots when its firmware is updated.
 * Each region but the loader is two sectors. */
MEMORY
{
    /* Bank 1, from which code runs. Erasing here stops the processor, so only the loader does. */
    LOADER (rx)  : ORIGIN = 0x08000000, LENGTH = 128K
    RUNNING (r)  : ORIGIN = 0x08020000, LENGTH = 256K
    STATES (r)   : ORIGIN = 0x080C0000, LENGTH = 256K
    /* Bank 2 */
    INCOMING (r) : ORIGIN = 0x08100000, LENGTH = 256K
    PREVIOUS (r) : ORIGIN = 0x08140000, LENGTH = 256K
    JOURNAL (r)  : ORIGIN = 0x08180000, LENGTH = 256K
    SLOTS (r)    : ORIGIN = 0x081C0000, LENGTH = 256K

    /* The code, after the signed image's header. If it outgrows RUNNING it cannot be signed, and
     * runs only in the emulator. */
    IMAGE (rx)   : ORIGIN = 0x08020400, LENGTH = 639K
}

frl_bank_1 = ORIGIN(LOADER);
frl_running_flash = ORIGIN(RUNNING);
frl_states_flash = ORIGIN(STATES);
frl_incoming_flash = ORIGIN(INCOMING);
frl_previous_flash = ORIGIN(PREVIOUS);
frl_journal_flash = ORIGIN(JOURNAL);
frl_slots_flash = ORIGIN(SLOTS);
