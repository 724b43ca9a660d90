/* The header of an Ethernet frame, seen through its VLAN tags. */
#ifndef FRL_ETHERNET_H
#define FRL_ETHERNET_H

#include "protocol/cursor.h"

typedef struct {
    frl_span frame;
    const uint8_t *destination; /* the source follows it */
    const uint8_t *source;
    const uint8_t *vlan; /* the first tag, or NULL */
    size_t tags;
    uint16_t first_type; /* bytes 12 and 13 */
    uint16_t type;       /* after all the tags */
    frl_reader payload;  /* what follows `type` */
} frl_ethernet;

enum {
    FRL_ETHERTYPE_VLAN = 0x8100,
    FRL_CYCLIC_PRIORITY = 6, /* as PROFINET tags its cyclic frames */
    /* The `vlan` setting is one of these, or a VLAN ID between them. */
    FRL_VLAN_UNSET = 0,
    FRL_VLAN_UNTAGGED = 4095,
};

static inline bool frl_type_is_tag(uint16_t type)
{
    return type == FRL_ETHERTYPE_VLAN || type == 0x88A8;
}

/* False if the frame is shorter than a header. */
FRL_MUST_CHECK static inline bool frl_ethernet_parse(frl_ethernet *ethernet, const uint8_t *frame,
                                                     size_t size)
{
    if (size < FRL_FRAME_MIN) {
        return false;
    }
    frl_reader reader = frl_read(frame, size);
    const uint8_t *destination = frl_take(&reader, FRL_ADDRESS_SIZE);
    const uint8_t *source = frl_take(&reader, FRL_ADDRESS_SIZE);
    const uint8_t *after_addresses = reader.at;
    const uint16_t first_type = (uint16_t)frl_take_uint(&reader, 2);
    uint16_t type = first_type;
    size_t tags = 0;
    while (frl_type_is_tag(type) && reader.left >= FRL_VLAN_SIZE) {
        (void)frl_take(&reader, 2); /* the tag's control information */
        type = (uint16_t)frl_take_uint(&reader, 2);
        tags++;
    }
    /* Stored last: to the compiler, any store may change the frame's bytes. */
    ethernet->frame = (frl_span){frame, size};
    ethernet->destination = destination;
    ethernet->source = source;
    ethernet->vlan = tags > 0 ? after_addresses : NULL;
    ethernet->tags = tags;
    ethernet->first_type = first_type;
    ethernet->type = type;
    ethernet->payload = reader;
    return true;
}

static inline bool frl_ethernet_fits_plant(const frl_ethernet *ethernet)
{
    return ethernet->frame.size <= (ethernet->vlan ? FRL_FRAME_MAX : FRL_FRAME_MAX_UNTAGGED);
}

/* From 0 to 7; 0 without a tag. */
static inline unsigned frl_ethernet_priority(const frl_ethernet *ethernet)
{
    return ethernet->vlan ? ethernet->vlan[2] >> 5 : 0;
}

/* 0 without a tag. */
static inline unsigned frl_ethernet_vlan_id(const frl_ethernet *ethernet)
{
    return ethernet->vlan ? (ethernet->vlan[2] & 0x0FU) << 8 | ethernet->vlan[3] : 0;
}

/* Writes the tag that a frame has under that `vlan` setting, and returns it; or NULL for none. */
static inline const uint8_t *frl_vlan_tag(uint16_t vlan, unsigned priority,
                                          uint8_t tag[FRL_VLAN_SIZE])
{
    if (vlan == FRL_VLAN_UNTAGGED || (vlan == FRL_VLAN_UNSET && priority == 0)) {
        return NULL;
    }
    frl_writer out = frl_write(tag, FRL_VLAN_SIZE);
    frl_put_uint(&out, (uint32_t)FRL_ETHERTYPE_VLAN << 16 | priority << 13 | vlan, FRL_VLAN_SIZE);
    return tag;
}

/* Writes the frame with `tag`, which may be NULL, in place of its own first one. */
void frl_ethernet_retag(const frl_ethernet *ethernet, const uint8_t *tag, frl_writer *out);

/* Numbers are in the order that memcmp() gives their addresses, and compare without a call. */
static inline uint64_t frl_address_number(const uint8_t *address)
{
    frl_reader reader = frl_read(address, FRL_ADDRESS_SIZE);
    const uint64_t high = frl_take_uint(&reader, 2);
    return high << 32 | frl_take_uint(&reader, 4);
}

static inline bool frl_address_equal(const uint8_t *a, const uint8_t *b)
{
    return frl_address_number(a) == frl_address_number(b);
}

static inline bool frl_address_is_group(const uint8_t *address)
{
    return (address[0] & 1) != 0;
}

/* One of the 16 addresses that IEEE 802.1Q keeps bridges from forwarding. */
static inline bool frl_address_is_link_local(const uint8_t *address)
{
    return address[0] == 0x01 && frl_address_number(address) >> 4 == 0x0180C200000;
}

/* Whether a switch accepts it as a source: unicast, and not all zeros. */
static inline bool frl_address_is_station(const uint8_t *address)
{
    return !frl_address_is_group(address) && frl_address_number(address) != 0;
}

#endif
