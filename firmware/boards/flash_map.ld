/* The flash map. The firmware takes it from here. The host tools (ferrule/board/flash_map.py) and
 * the emulator (board.repl) each have a copy, which a test compares with the linked image.
 *
 * All boards share this map, because `ferrule image` and `ferrule flash` write it without knowing
 * the board. The slots must not move: a board keeps them when its firmware is updated. */
MEMORY
{
    IMAGE (rx) : ORIGIN = 0x08000000, LENGTH = 1024K /* bank 1 */
    JOURNAL (r) : ORIGIN = 0x08180000, LENGTH = 256K
    SLOTS (r)  : ORIGIN = 0x081C0000, LENGTH = 256K  /* the last two sectors of bank 2 */
}
