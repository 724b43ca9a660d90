/* Tells the chatter that every network has from the frames in clear that should worry somebody.
 * Both are dropped: all that is decided here is the counter.
 *
 * Much of the chatter is the ARP with which gateways and those who manage them find each other. So
 * gateways announce their IP addresses, as docs/protocol.md describes. Anybody can, and therefore
 * no frame that is PROFINET, or is addressed to our equipment, ever counts as background. */
#include "gateway/engine/engine.h"

enum {
    ETHERTYPE_ARP = 0x0806,
    ARP_REQUEST = 1,
    DHCP_SERVER_PORT = 67,
};

typedef struct {
    uint32_t operation;
    uint32_t sender;
    uint32_t target;
} arp;

/* Leaves the reader after the packet. */
static arp take_arp(frl_reader *payload)
{
    arp packet;
    (void)frl_take(payload, 6);
    packet.operation = frl_take_uint(payload, 2);
    (void)frl_take(payload, FRL_ADDRESS_SIZE);
    packet.sender = frl_take_uint(payload, 4);
    (void)frl_take(payload, FRL_ADDRESS_SIZE);
    packet.target = frl_take_uint(payload, 4);
    return packet;
}

static bool is_announced(const frl_gateway *gateway, uint32_t ipv4)
{
    return gateway->announced[ipv4 / 8 % sizeof gateway->announced] >> ipv4 % 8 & 1;
}

bool frl_background_hear(frl_gateway *gateway, const frl_ethernet *frame)
{
    if (frame->type != ETHERTYPE_ARP) {
        return false;
    }
    frl_reader payload = frame->payload;
    const arp packet = take_arp(&payload);
    if (frl_take_uint(&payload, 4) != FRL_ANNOUNCEMENT_MARK || packet.sender != packet.target) {
        return false;
    }
    gateway->announced[packet.sender / 8 % sizeof gateway->announced] |=
        (uint8_t)(1U << packet.sender % 8);
    if (packet.operation == ARP_REQUEST && frl_address_is_station(frame->source)) {
        gateway->status.newcomers++;
        memcpy(gateway->status.newcomer, frame->source, FRL_ADDRESS_SIZE);
    }
    return true;
}

bool frl_background_has(const frl_gateway *gateway, const frl_ethernet *frame,
                        const frl_frame_fields *fields)
{
    if (frl_kind_is_for_neighbour(frl_kind_of(frame)) &&
        frl_address_is_link_local(frame->destination)) {
        return true; /* from the switch that we are plugged into */
    }
    const frl_station *to = frl_stations_last_known(&gateway->stations, frame->destination);
    if ((to && to->side == gateway->stations.plant_side) || (fields->classes & ~FRL_CLASS_ARP)) {
        return false;
    }
    if (fields->classes & FRL_CLASS_ARP) {
        frl_reader payload = frame->payload;
        const arp packet = take_arp(&payload);
        return is_announced(gateway, packet.sender) || is_announced(gateway, packet.target) ||
               frl_engine_is_gateway(gateway, frame->source);
    }
    const frl_ip_fields *ip = &fields->ip;
    return ip->has_ipv4 == FRL_YES &&
           (is_announced(gateway, ip->ipv4[0]) || is_announced(gateway, ip->ipv4[1]) ||
            (ip->protocol == FRL_PROTOCOL_UDP && ip->transport.ports[1] == DHCP_SERVER_PORT));
}
