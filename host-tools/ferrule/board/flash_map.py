"""The board's flash, copied from firmware/boards/flash_map.ld. A test compares the two."""

SECTOR_SIZE = SLOT_SIZE = 128 * 1024
WORD_SIZE = 32

FLASH = range(0x0800_0000, 0x0820_0000)
LOADER = range(0x0800_0000, 0x0802_0000)
RUNNING = range(0x0802_0000, 0x0806_0000)
IMAGE = range(0x0802_0400, 0x080C_0000)
STATE_ADDRESSES = (0x080C_0000, 0x080E_0000)
SLOT_ADDRESSES = (0x081C_0000, 0x081E_0000)
