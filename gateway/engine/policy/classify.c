#include "gateway/engine/policy/classify.h"

#include "gateway/gateway.h"

enum {
    ETHERTYPE_MAC_CONTROL = 0x8808, /* PAUSE, which may also go to a station's own address */
    ETHERTYPE_MRP = 0x88E3,
};

frl_kind frl_kind_of_frame_id(uint32_t frame_id)
{
    if (frame_id >= 0x8000 && frame_id <= 0xFBFF) {
        return FRL_KIND_CYCLIC;
    }
    if (frame_id == 0xFC01 || frame_id == 0xFE01) {
        return FRL_KIND_ALARM;
    }
    if (frame_id >= 0xFEFC && frame_id <= 0xFEFF) {
        return FRL_KIND_DCP;
    }
    return frame_id >= 0x0100 && frame_id <= 0x0FFF ? FRL_KIND_IRT : FRL_KIND_OTHER;
}

/* By the address's last byte, from the reserved addresses in IEEE 802.1Q, 8.6.3. A pair stops what
 * a two-port MAC relay does, but for 0E: PROFINET needs its LLDP and PTCP to find a neighbour. */
static frl_kind kind_of_link_local(uint8_t last)
{
    switch (last) {
    case 0x00:
        return FRL_KIND_BPDU;
    case 0x01: /* PAUSE */
    case 0x02: /* slow protocols, such as LACP */
    case 0x04: /* other control protocols of the MAC */
        return FRL_KIND_OWN_CABLE;
    default:
        return FRL_KIND_NEIGHBOUR;
    }
}

frl_kind frl_kind_of(const frl_ethernet *frame)
{
    if (frame->type == ETHERTYPE_MAC_CONTROL) {
        return FRL_KIND_OWN_CABLE;
    }
    if (frl_address_is_link_local(frame->destination)) {
        return kind_of_link_local(frame->destination[FRL_ADDRESS_SIZE - 1]);
    }
    if (__builtin_expect(frame->type == FRL_ETHERTYPE_PROFINET, true)) {
        frl_reader payload = frame->payload;
        return frl_kind_of_frame_id(frl_take_uint(&payload, 2));
    }
    switch (frame->type) {
    case FRL_ETHERTYPE_LLDP:
        return FRL_KIND_NEIGHBOUR;
    case ETHERTYPE_MRP:
        return FRL_KIND_MRP;
    default:
        return FRL_KIND_OTHER;
    }
}

frl_priority frl_frame_priority(const uint8_t *head, size_t size)
{
    frl_ethernet frame;
    return frl_ethernet_parse(&frame, head, size) && frl_kind_is_urgent(frl_kind_of(&frame))
               ? FRL_URGENT
               : FRL_BULK;
}
